package dev.dedupscan.internal.compscan;

import dev.dedupscan.internal.block.BlockKind;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** CompScan's figures at one block size, for one file or for all. Not thread-safe. */
final class FileCounts {
  /** Few blocks occur more often than this, so the rest can afford a map. */
  private static final int FEW = 8;

  /** About what one instance takes of the heap. */
  static final int BYTES = 256;

  long superblocks;
  long compressedBytes;
  long compressedBlocks;

  private final long[] rare = new long[FEW + 1];
  private @Nullable TreeMap<Long, long[]> frequent;

  /** Holes and written zeros come as two entries, but are one block. */
  private long zeroReferences;

  void addBlock(BlockKind kind, long references) {
    if (kind == BlockKind.DATA) {
      addBlocks(references, 1);
    } else {
      zeroReferences += references;
    }
  }

  private void addBlocks(long references, long blocks) {
    if (references <= FEW) {
      rare[(int) references] += blocks;
      return;
    }
    if (frequent == null) {
      frequent = new TreeMap<>();
    }
    frequent.computeIfAbsent(references, absent -> new long[1])[0] += blocks;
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
    other.dataRepeats().forEach(this::addBlocks);
  }

  /** How many distinct blocks have each reference count. */
  SortedMap<Long, Long> repeats() {
    SortedMap<Long, Long> repeats = dataRepeats();
    if (zeroReferences > 0) {
      repeats.merge(zeroReferences, 1L, Long::sum);
    }
    return repeats;
  }

  private SortedMap<Long, Long> dataRepeats() {
    SortedMap<Long, Long> repeats = new TreeMap<>();
    for (int references = 1; references <= FEW; references++) {
      if (rare[references] > 0) {
        repeats.put((long) references, rare[references]);
      }
    }
    if (frequent != null) {
      frequent.forEach((references, blocks) -> repeats.put(references, blocks[0]));
    }
    return repeats;
  }
}
