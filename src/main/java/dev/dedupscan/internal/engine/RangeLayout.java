package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.util.Sizes;
import java.util.List;

/**
 * How inputs are divided into ranges. A range owns the blocks that start in it, and is read past
 * its end to finish them, since block sizes need not divide each other.
 */
final class RangeLayout {
  /** Ranges end on multiples of this: a power of two, and no less than any block size. */
  final int chunkBytes;

  /** The furthest that a whole chunk is read past its end. */
  final int overhang;

  private final int[] blockSizes;

  RangeLayout(List<Cut> cuts, int preferredBytes) {
    blockSizes = new int[cuts.size()];
    int chunk = preferredBytes;
    int past = 0;
    for (int i = 0; i < blockSizes.length; i++) {
      blockSizes[i] = cuts.get(i).blockSize();
      chunk = Math.max(chunk, Integer.highestOneBit(blockSizes[i] - 1) << 1);
      past = Integer.bitCount(blockSizes[i]) == 1 ? past : Math.max(past, blockSizes[i]);
    }
    chunkBytes = chunk;
    overhang = past;
  }

  int bufferBytes() {
    return (int) Sizes.roundUp(chunkBytes + overhang, SystemFiles.ALIGNMENT);
  }

  long chunkEnd(long offset) {
    return (offset | chunkBytes - 1) + 1;
  }

  /** Where the last block that starts before {@code ownedEnd} ends. */
  long reach(long ownedEnd) {
    long reach = ownedEnd;
    for (int blockSize : blockSizes) {
      reach = Math.max(reach, Sizes.roundUp(ownedEnd, blockSize));
    }
    return reach;
  }

  /** The last chunk boundary before which no block that starts reaches past {@code offset}. */
  long lastBoundaryClearOf(long offset) {
    return (offset - overhang) & -chunkBytes;
  }
}
