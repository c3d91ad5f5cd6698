package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.BlockList;
import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Fingerprinter;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.index.Tags;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Takes one cut's blocks from a worker, counts the empty ones, and hashes the rest in bulk. */
final class BlockCounter implements AutoCloseable {

  private static final int SECTOR = Chunking.AtHoles.SECTOR;

  private final Cut cut;
  private final int blockSize;
  private final Tail tail;
  private final long seed;
  private final Fingerprinter fingerprinter;
  private final BlockIndexer indexer;
  private final @Nullable OrderSampler order;
  private final @Nullable FileDigester digester;
  private final BlockList blocks;
  private final int[] volumeTags;
  private final int[] levels;
  private final BlockList oneBlock = new BlockList(1);
  private final int[] oneTag = new int[1];
  private final int[] oneLevel = new int[1];
  private final ByteBuffer padded;

  // These sums are for one volume. The index has them all in one shard, so it gets them only when
  // it must.
  private int volumeTag;
  private long dataBlocks;
  private long dataBytes;
  private long zeroSectorBytes;
  private long shortBlocks;
  private long zeroBlocks;
  private long holeBlocks;

  BlockCounter(Worker.Shared scan, int number, Fingerprinter fingerprinter) throws IOException {
    cut = scan.recording().cuts().get(number);
    int most = scan.layout().mostBlocks(cut);
    blockSize = cut.blockSize();
    tail = cut.tail();
    seed = scan.seed();
    this.fingerprinter = fingerprinter;
    indexer = new BlockIndexer(scan.recording(), number, scan.index(), most);
    order = cut.samplesOrder() ? new OrderSampler(scan.orderLevel(), indexer, most) : null;
    digester =
        scan.recording().catalog() && scan.recording().digestCut() == number
            ? new FileDigester(most)
            : null;
    blocks = new BlockList(most);
    volumeTags = new int[most];
    levels = new int[most];
    padded = ByteBuffer.allocateDirect(tail == Tail.KEEP ? 0 : blockSize);
  }

  /** Has the blocks that follow counted for this range's volume. */
  void enter(Batch.Range range) throws IOException {
    int next = Tags.ofVolume(range.volume, range.alias);
    if (next != volumeTag) {
      flushSums();
      volumeTag = next;
    }
  }

  /** Adds empty blocks of one length. Only a file's last block may need padding. */
  void addEmpty(BlockKind kind, int length, boolean wholeFile, long count) throws IOException {
    if (length < blockSize) {
      int stored = tail.paddedLength(length, wholeFile, cut);
      shortBlocks += count;
      indexer.addEmpty(kind, stored, volumeTag, count);
      indexer.addTally(Tally.EMPTY_PADDING, volumeTag, (stored - length) * count);
    } else if (kind == BlockKind.HOLE) {
      holeBlocks += count;
    } else {
      zeroBlocks += count;
    }
  }

  /** Adds a hole that is not divided into blocks, so that its sum is the same in any ranges. */
  void addHoleBytes(long bytes) throws IOException {
    indexer.addEmpty(BlockKind.HOLE, 1, volumeTag, bytes);
  }

  /** Adds a block that lies in the batch's buffer. It is counted by {@link #endBatch}. */
  void add(Batch.Range range, ByteBuffer data, long offset, int length, boolean wholeFile)
      throws IOException {
    int at = range.indexOf(offset);
    int stored = admit(data, at, offset, length, wholeFile);
    if (stored == 0) {
      return;
    }
    // Padding follows the end of an input, whose range has the buffer up to a whole sector.
    if (at + stored > Sizes.roundUp(at + length, RangeLayout.ALIGNMENT)) {
      padded.put(0, data, at, length);
      addOne(range, padded, offset, length, stored);
      return;
    }
    Zeros.fill(data, at + length, stored - length);
    if (order != null) {
      order.list(blocks.count, range, offset);
    }
    if (digester != null) {
      digester.list(blocks.count, range, offset);
    }
    volumeTags[blocks.count] = volumeTag;
    levels[blocks.count] = level(range, offset);
    blocks.add(at, stored);
  }

  /** Counts a block that starts a buffer of its own, which has room for its padding. */
  void addApart(Batch.Range range, ByteBuffer own, long offset, int length, boolean wholeFile)
      throws IOException {
    int stored = admit(own, 0, offset, length, wholeFile);
    if (stored > 0) {
      addOne(range, own, offset, length, stored);
    }
  }

  /** Tallies a block. Returns its padded length, or 0 if it is all zeros and so needs no more. */
  private int admit(ByteBuffer data, int at, long offset, int length, boolean wholeFile)
      throws IOException {
    if (Zeros.all(data, at, length)) {
      addEmpty(BlockKind.ZERO, length, wholeFile, 1);
      return 0;
    }
    dataBlocks++;
    dataBytes += length;
    if (blockSize > SECTOR) {
      tallyZeroSectors(data, at, offset, length);
    }
    if (length == blockSize) {
      return length;
    }
    shortBlocks++;
    return tail.paddedLength(length, wholeFile, cut);
  }

  /** A block may begin or end within a sector. Its part of that is then judged by itself. */
  private void tallyZeroSectors(ByteBuffer data, int at, long offset, int length) {
    for (int done = 0; done < length; ) {
      int step = (int) Math.min(length - done, SECTOR - (offset + done) % SECTOR);
      zeroSectorBytes += Zeros.all(data, at + done, step) ? step : 0;
      done += step;
    }
  }

  private int level(Batch.Range range, long offset) {
    return Long.numberOfLeadingZeros(SplitMix.of(seed + range.pathHash, offset));
  }

  private void addOne(Batch.Range range, ByteBuffer own, long offset, int length, int stored)
      throws IOException {
    Zeros.fill(own, length, stored - length);
    oneBlock.count = 0;
    oneBlock.add(0, stored);
    fingerprinter.hash(own, oneBlock);
    if (digester != null) {
      digester.add(range, offset, own, oneBlock, 0);
    }
    oneTag[0] = volumeTag;
    oneLevel[0] = level(range, offset);
    indexer.addData(own, oneBlock, oneTag, oneLevel);
  }

  void endBatch(ByteBuffer data) throws IOException {
    fingerprinter.hash(data, blocks);
    if (digester != null) {
      digester.addListed(data, blocks);
    }
    indexer.addData(data, blocks, volumeTags, levels);
    if (order != null) {
      order.sample(data, blocks, volumeTags);
    }
    blocks.count = 0;
  }

  /** Hands over all that is kept from batch to batch. */
  void flush(Findings findings) throws IOException {
    flushSums();
    indexer.flushTimes(cut, findings);
  }

  private void flushSums() throws IOException {
    indexer.addTally(Tally.DATA_BLOCKS, volumeTag, dataBlocks);
    indexer.addTally(Tally.DATA_BYTES, volumeTag, dataBytes);
    indexer.addTally(Tally.ZERO_SECTORS, volumeTag, zeroSectorBytes);
    indexer.addTally(Tally.SHORT_BLOCKS, volumeTag, shortBlocks);
    indexer.addEmpty(BlockKind.ZERO, blockSize, volumeTag, zeroBlocks);
    indexer.addEmpty(BlockKind.HOLE, blockSize, volumeTag, holeBlocks);
    dataBlocks = 0;
    dataBytes = 0;
    zeroSectorBytes = 0;
    shortBlocks = 0;
    zeroBlocks = 0;
    holeBlocks = 0;
  }

  @Override
  public void close() {
    indexer.close();
  }
}
