package dev.dedupscan.internal.compscan;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.fold.RepeatCounts;
import java.util.SortedMap;

/** CompScan's figures at one block size, for one file or for all. Not thread-safe. */
final class FileCounts {

  /** About what one instance takes of the heap. */
  static final int BYTES = 256;

  long superblocks;
  long compressedBytes;
  long compressedBlocks;

  private final RepeatCounts dataRepeats = new RepeatCounts();

  /** Holes and written zeros come as two entries, but are one block. */
  private long zeroReferences;

  void addBlock(BlockKind kind, long references) {
    if (kind == BlockKind.DATA) {
      dataRepeats.add(references, 1);
    } else {
      zeroReferences += references;
    }
  }

  void addSuperblock(long references, int compressedSize, int blockSize) {
    superblocks += references;
    compressedBytes += references * compressedSize;
    compressedBlocks += references * ((compressedSize + blockSize - 1) / blockSize);
  }

  void merge(FileCounts other) {
    superblocks += other.superblocks;
    compressedBytes += other.compressedBytes;
    compressedBlocks += other.compressedBlocks;
    zeroReferences += other.zeroReferences;
    dataRepeats.merge(other.dataRepeats);
  }

  /** How many distinct blocks have each reference count. */
  SortedMap<Long, Long> repeats() {
    SortedMap<Long, Long> repeats = dataRepeats.counts();
    if (zeroReferences > 0) {
      repeats.merge(zeroReferences, 1L, Long::sum);
    }
    return repeats;
  }
}
