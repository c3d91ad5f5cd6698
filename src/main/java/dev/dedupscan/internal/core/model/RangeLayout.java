package dev.dedupscan.internal.core.model;

import com.google.common.math.IntMath;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.WritePlace;
import dev.dedupscan.internal.core.util.Sizes;
import java.util.List;

/**
 * How inputs are divided into ranges. A range owns the blocks that start in it, and is read past
 * its end to finish them, since block sizes need not divide each other.
 */
public final class RangeLayout {
  /** Offsets, lengths and buffer addresses that are multiples of this suit direct I/O. */
  public static final int ALIGNMENT = 4096;

  public static final int RANGES_PER_BATCH = 256;

  /** Ranges end on multiples of this: a power of two, and no less than any fixed block. */
  public final int rangeBytes;

  /** The furthest that a whole range is read past its end. */
  public final int overhang;

  private final int[] blockSizes;

  public RangeLayout(List<Cut> cuts, int preferredBytes) {
    blockSizes = new int[cuts.size()];
    int rangeSize = preferredBytes;

    for (int i = 0; i < blockSizes.length; i++) {
      blockSizes[i] = reachOf(cuts.get(i));
      rangeSize = Math.max(rangeSize, leastRange(cuts.get(i)));
    }
    rangeBytes = rangeSize;
    overhang = overhang(cuts);
  }

  /** A chunk is carried from range to range, so no range is read on to finish one. */
  private static int reachOf(Cut cut) {
    return cut.isFixed() ? cut.blockSize() : 1;
  }

  /** The least power of two that holds whatever the cut must find in one range. */
  public static int leastRange(Cut cut) {
    return cut.samplesOrder() ? WritePlace.STRETCH_BYTES : IntMath.ceilingPowerOfTwo(reachOf(cut));
  }

  /** Block sizes that are powers of two divide every range, so only the others run past its end. */
  public static int overhang(List<Cut> cuts) {
    int most = 0;
    for (Cut cut : cuts) {
      most = Math.max(most, Integer.bitCount(reachOf(cut)) == 1 ? 0 : cut.blockSize());
    }
    return most;
  }

  public int bufferBytes() {
    return (int) Sizes.roundUp(rangeBytes + overhang, ALIGNMENT);
  }

  /**
   * The most blocks that one batch yields. A chunked cut may end several short ones in each range.
   */
  public int mostBlocks(Cut cut) {
    return bufferBytes() / cut.leastLength() + (cut.isFixed() ? 1 : 4) * RANGES_PER_BATCH;
  }

  public long rangeEnd(long offset) {
    return (offset | rangeBytes - 1) + 1;
  }

  /** Where the last block that starts before {@code ownedEnd} ends. */
  public long reach(long ownedEnd) {
    long reach = ownedEnd;
    for (int blockSize : blockSizes) {
      reach = Math.max(reach, Sizes.roundUp(ownedEnd, blockSize));
    }
    return reach;
  }

  /** The last range boundary such that all blocks which start before it end by {@code offset}. */
  public long lastBoundaryClearOf(long offset) {
    return (offset - overhang) & -rangeBytes;
  }
}
