package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.BlockList;
import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Fingerprinter;
import dev.dedupscan.internal.block.Tail;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.Zeros;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.index.Tags;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.SplitMix;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Cuts a batch into the blocks of one cut, counts the empty ones, and hashes the rest. */
final class CutWorker implements AutoCloseable {
  private static final int BYTES_PER_LISTED_BLOCK = 28;

  private final int number;
  private final ReadProgress progress;
  private final int blockSize;
  private final Tail tail;
  private final long seed;
  private final Fingerprinter fingerprinter;
  private final BlockIndexer indexer;
  private final BlockList blocks;
  private final int[] volumeTags;
  private final int[] levels;
  private final BlockList paddedBlock = new BlockList(1);
  private final int[] paddedTag = new int[1];
  private final int[] paddedLevel = new int[1];
  private final ByteBuffer padded;

  // These sums are for one volume. The index has them all in one shard, so it gets them only when
  // it must.
  private int volumeTag;
  private long dataBlocks;
  private long dataBytes;
  private long shortBlocks;
  private long zeroBlocks;
  private long holeBlocks;

  /** The bytes of the last batch that were counted and lost, leaving out aliases. */
  long countedBytes;

  long lostBytes;

  CutWorker(
      ScanPlan plan,
      int cut,
      RangeLayout layout,
      Fingerprinter fingerprinter,
      SpillingIndex index,
      ReadProgress progress,
      long seed)
      throws IOException {
    this.number = cut;
    this.progress = progress;
    this.blockSize = plan.cuts().get(cut).blockSize();
    this.tail = plan.cuts().get(cut).tail();
    this.seed = seed;
    this.fingerprinter = fingerprinter;
    this.indexer = new BlockIndexer(plan, cut, index);
    this.blocks = new BlockList(mostBlocks(blockSize, layout));
    this.volumeTags = new int[blocks.offsets.length];
    this.levels = new int[blocks.offsets.length];
    this.padded = ByteBuffer.allocateDirect(tail == Tail.KEEP ? 0 : blockSize);
  }

  /** The most memory that one of these holds. */
  static long bytesFor(Cut cut, RangeLayout layout) {
    long bytes = (long) BYTES_PER_LISTED_BLOCK * mostBlocks(cut.blockSize(), layout);
    // A block of zeros, the copies for a digest and a codec, and a padded block.
    bytes += (cut.tail() == Tail.KEEP ? 3L : 4L) * cut.blockSize();
    for (String name : cut.codecs()) {
      Codecs.Choice choice = Codecs.parse(name);
      bytes += choice.codec().sizerBytes(choice.level(), cut.blockSize());
    }
    return bytes;
  }

  private static int mostBlocks(int blockSize, RangeLayout layout) {
    return layout.bufferBytes() / blockSize + Batch.MAX_RANGES;
  }

  void process(Batch batch, ByteBuffer data) throws IOException {
    blocks.count = 0;
    countedBytes = 0;
    lostBytes = 0;
    for (int i = 0; i < batch.count(); i++) {
      Batch.Range range = batch.range(i);
      int next = Tags.ofVolume(range.volume, range.alias);
      if (next != volumeTag) {
        flushSums();
        volumeTag = next;
      }
      cut(range, data);
    }
    fingerprinter.hash(data, blocks);
    indexer.addData(data, blocks, volumeTags, levels);
  }

  private void cut(Batch.Range range, ByteBuffer data) throws IOException {
    long first = Sizes.roundUp(range.ownedStart, blockSize);
    long end = Math.min(range.end, Sizes.roundUp(range.ownedEnd, blockSize));
    boolean ours = range.cut == number || range.cut == Input.Gap.ALL_CUTS;
    if (first >= end || !ours || range.kind == Batch.Kind.UNREAD) {
      return;
    }
    if (range.kind == Batch.Kind.LOST) {
      lostBytes += range.alias ? 0 : end - first;
      return;
    }
    long offset = first;
    if (range.kind == Batch.Kind.HOLE) {
      long whole = (end - first) / blockSize;
      holeBlocks += whole;
      offset += whole * blockSize;
    }
    long lost = 0;
    while (offset < end) {
      long lostFrom = offset;
      while (offset < end
          && !range.unreadable.isEmpty()
          && range.unreadable.touches(offset, offset + blockSize)) {
        offset = Math.min(end, offset + blockSize);
      }
      if (offset > lostFrom) {
        lost += offset - lostFrom;
        progress.missed(
            new ReadProgress.Missed(range.input(), lostFrom, offset, number, true, false));
      } else {
        addBlock(range, data, offset, (int) Math.min(blockSize, end - offset));
        offset += blockSize;
      }
    }
    if (!range.alias) {
      countedBytes += end - first - lost;
      lostBytes += lost;
    }
  }

  private void addBlock(Batch.Range range, ByteBuffer data, long offset, int length)
      throws IOException {
    int at = range.at + (int) (offset - range.start);
    int stored = length;
    if (length < blockSize) {
      shortBlocks++;
      stored = tail.paddedLength(length, offset == 0, blockSize);
    }
    if (range.kind == Batch.Kind.HOLE
        || (!range.holes.isEmpty() && range.holes.covers(offset, offset + length))) {
      addEmpty(BlockKind.HOLE, length, stored);
    } else if (Zeros.all(data, at, length)) {
      addEmpty(BlockKind.ZERO, length, stored);
    } else {
      dataBlocks++;
      dataBytes += length;
      int level = Long.numberOfLeadingZeros(SplitMix.of(seed + range.pathHash, offset));
      if (stored == length) {
        volumeTags[blocks.count] = volumeTag;
        levels[blocks.count] = level;
        blocks.add(at, length);
      } else {
        addPadded(data, at, length, stored, level);
      }
    }
  }

  private void addEmpty(BlockKind kind, int length, int stored) throws IOException {
    if (length < blockSize) {
      indexer.addEmpty(kind, stored, volumeTag, 1);
      indexer.addTally(Tally.EMPTY_PADDING, volumeTag, stored - length);
    } else if (kind == BlockKind.HOLE) {
      holeBlocks++;
    } else {
      zeroBlocks++;
    }
  }

  private void addPadded(ByteBuffer data, int at, int length, int stored, int level)
      throws IOException {
    padded.put(0, data, at, length);
    Zeros.fill(padded, length, stored - length);
    paddedBlock.count = 0;
    paddedBlock.add(0, stored);
    fingerprinter.hash(padded, paddedBlock);
    paddedTag[0] = volumeTag;
    paddedLevel[0] = level;
    indexer.addData(padded, paddedBlock, paddedTag, paddedLevel);
  }

  void flushSums() throws IOException {
    indexer.addTally(Tally.DATA_BLOCKS, volumeTag, dataBlocks);
    indexer.addTally(Tally.DATA_BYTES, volumeTag, dataBytes);
    indexer.addTally(Tally.SHORT_BLOCKS, volumeTag, shortBlocks);
    indexer.addEmpty(BlockKind.ZERO, blockSize, volumeTag, zeroBlocks);
    indexer.addEmpty(BlockKind.HOLE, blockSize, volumeTag, holeBlocks);
    dataBlocks = 0;
    dataBytes = 0;
    shortBlocks = 0;
    zeroBlocks = 0;
    holeBlocks = 0;
  }

  @Override
  public void close() {
    indexer.close();
  }
}
