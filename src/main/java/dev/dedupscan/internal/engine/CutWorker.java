package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.BlockList;
import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Fingerprinter;
import dev.dedupscan.internal.block.Tail;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.content.Zeros;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.SplitMix;
import java.io.IOException;
import java.util.Arrays;

/**
 * Cuts the pieces of a batch into one cut's blocks, sets the empty ones aside, and hashes the rest.
 */
final class CutWorker implements AutoCloseable {
  private static final int BYTES_PER_LISTED_BLOCK = 28;

  private final int blockSize;
  private final Tail tail;
  private final long seed;
  private final Fingerprinter fingerprinter;
  private final BlockIndexer indexer;
  private final BlockList blocks;
  private final int[] tags;
  private final int[] levels;
  private final BlockList paddedBlock = new BlockList(1);
  private final byte[] padded;

  // Sums for one tag, kept here so that the index sees them once a batch.
  private int tag;
  private long dataBlocks;
  private long dataBytes;
  private long shortBlocks;
  private long zeroBlocks;
  private long holeBlocks;

  /** The bytes of the last batch that were counted and lost, leaving out repeats. */
  long countedBytes;

  long lostBytes;

  CutWorker(
      ScanPlan plan,
      int cut,
      RangeLayout chunking,
      Fingerprinter fingerprinter,
      SpillingIndex index,
      long seed)
      throws IOException {
    this.blockSize = plan.cutOf(cut).blockSize();
    this.tail = plan.cutOf(cut).tail();
    this.seed = seed;
    this.fingerprinter = fingerprinter;
    this.indexer = new BlockIndexer(plan, cut, index);
    this.blocks = new BlockList(mostBlocks(blockSize, chunking));
    this.tags = new int[blocks.offsets.length];
    this.levels = new int[blocks.offsets.length];
    this.padded = new byte[tail == Tail.KEEP ? 0 : blockSize];
  }

  /** The most memory that one of these holds. */
  static long bytesFor(Cut cut, RangeLayout chunking) {
    long bytes = (long) BYTES_PER_LISTED_BLOCK * mostBlocks(cut.blockSize(), chunking);
    bytes += (cut.tail() == Tail.KEEP ? 1L : 2L) * cut.blockSize();
    for (String name : cut.codecs()) {
      Codecs.Choice choice = Codecs.parse(name);
      bytes += choice.codec().sizerBytes(choice.level(), cut.blockSize());
    }
    return bytes;
  }

  private static int mostBlocks(int blockSize, RangeLayout chunking) {
    return chunking.bufferBytes() / blockSize + Batch.MAX_PIECES;
  }

  void process(Batch batch, byte[] data) throws IOException {
    blocks.count = 0;
    countedBytes = 0;
    lostBytes = 0;
    for (int i = 0; i < batch.count(); i++) {
      BufferedRange piece = batch.piece(i);
      if (piece.tag != tag) {
        flushSums();
        tag = piece.tag;
      }
      cut(piece, data);
    }
    flushSums();
    fingerprinter.hash(data, blocks);
    for (int i = 0; i < blocks.count; i++) {
      indexer.addData(data, blocks, i, tags[i], levels[i]);
    }
  }

  private void cut(BufferedRange piece, byte[] data) throws IOException {
    long first = Sizes.roundUp(piece.start, blockSize);
    long end = Math.min(piece.end, Sizes.roundUp(piece.ownedEnd, blockSize));
    if (first >= end) {
      return;
    }
    long offset = first;
    if (piece.allHole) {
      long whole = (end - first) / blockSize;
      holeBlocks += whole;
      offset += whole * blockSize;
    }
    long lost = 0;
    for (; offset < end; offset += blockSize) {
      int length = (int) Math.min(blockSize, end - offset);
      if (!piece.unreadable.isEmpty() && piece.unreadable.touches(offset, offset + length)) {
        lost += length;
      } else {
        addBlock(piece, data, offset, length);
      }
    }
    if (!ScanPlan.isRepeat(tag)) {
      countedBytes += end - first - lost;
      lostBytes += lost;
    }
  }

  private void addBlock(BufferedRange piece, byte[] data, long offset, int length)
      throws IOException {
    int at = piece.at + (int) (offset - piece.start);
    int stored = length;
    if (length < blockSize) {
      shortBlocks++;
      stored = tail.storedLength(length, offset == 0, blockSize);
    }
    if (piece.allHole || (!piece.holes.isEmpty() && piece.holes.covers(offset, offset + length))) {
      addEmpty(BlockKind.HOLE, length, stored);
    } else if (Zeros.all(data, at, length)) {
      addEmpty(BlockKind.ZERO, length, stored);
    } else {
      dataBlocks++;
      dataBytes += length;
      int level = Long.numberOfLeadingZeros(SplitMix.of(seed + piece.place, offset));
      if (stored == length) {
        tags[blocks.count] = tag;
        levels[blocks.count] = level;
        blocks.add(at, length);
      } else {
        addPadded(data, at, length, stored, level);
      }
    }
  }

  private void addEmpty(BlockKind kind, int length, int stored) throws IOException {
    if (length < blockSize) {
      indexer.addEmpty(kind, stored, tag, 1);
      indexer.addTally(Tally.EMPTY_PADDING, tag, stored - length);
    } else if (kind == BlockKind.HOLE) {
      holeBlocks++;
    } else {
      zeroBlocks++;
    }
  }

  private void addPadded(byte[] data, int at, int length, int stored, int level)
      throws IOException {
    System.arraycopy(data, at, padded, 0, length);
    Arrays.fill(padded, length, stored, (byte) 0);
    paddedBlock.count = 0;
    paddedBlock.add(0, stored);
    fingerprinter.hash(padded, paddedBlock);
    indexer.addData(padded, paddedBlock, 0, tag, level);
  }

  private void flushSums() throws IOException {
    indexer.addTally(Tally.DATA_BLOCKS, tag, dataBlocks);
    indexer.addTally(Tally.DATA_BYTES, tag, dataBytes);
    indexer.addTally(Tally.SHORT_BLOCKS, tag, shortBlocks);
    indexer.addEmpty(BlockKind.ZERO, blockSize, tag, zeroBlocks);
    indexer.addEmpty(BlockKind.HOLE, blockSize, tag, holeBlocks);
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
