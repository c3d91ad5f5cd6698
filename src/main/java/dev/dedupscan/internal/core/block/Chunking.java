package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.Sizes;
import java.io.Serializable;

/** How a cut places its boundaries. The cut's block size is the greatest length of a block. */
public sealed interface Chunking extends Serializable {

  /** No block but an input's last is shorter. */
  int least(int blockSize);

  /** The length of a block of random data in a large file. */
  default int usualLength(int blockSize) {
    return blockSize;
  }

  /**
   * Whether blocks start at multiples of the block size. Otherwise each boundary depends on the one
   * before, so an input is cut in order and a block is carried from range to range.
   */
  default boolean isFixed() {
    return false;
  }

  /** What it adds to the name of a cut, which checkpoints store. */
  String label();

  /** Blocks start at multiples of the block size. */
  record Fixed() implements Chunking {
    @Override
    public int least(int blockSize) {
      return blockSize;
    }

    @Override
    public boolean isFixed() {
      return true;
    }

    @Override
    public String label() {
      return "";
    }
  }

  /**
   * Blocks end at a hole and start anew after it, as they do where each stretch of data is written
   * by itself.
   *
   * @param objectSize they also start anew at each multiple of this, unless it is 0
   */
  record AtHoles(int objectSize) implements Chunking {
    /** Only whole sectors of this size count as holes. */
    public static final int SECTOR = 4 * Sizes.KIB;

    @Override
    public int least(int blockSize) {
      return Math.min(SECTOR, blockSize);
    }

    /** The furthest that a block can reach from this offset. */
    public long limit(long start, int blockSize) {
      long end = start + blockSize;
      return objectSize == 0 ? end : Math.min(end, Sizes.roundUp(start + 1, objectSize));
    }

    @Override
    public String label() {
      return " holes/" + objectSize;
    }
  }

  /**
   * A block ends where the last 64 bytes pass the test of a {@link GearHash}, so an insertion moves
   * only the boundaries near it. Holes are cut as zeros.
   *
   * @param mean the average length on random data
   * @param cutsInZeros whether 64 zeros always pass the test; otherwise they never do
   */
  record ByContent(int least, int mean, boolean cutsInZeros) implements Chunking {
    /** The mean of a chunker that cuts with this chance at each byte from its least size on. */
    public static int meanOf(int least, double chance, int greatest) {
      return least + (int) Math.round(-StrictMath.expm1(-chance * (greatest - least)) / chance);
    }

    @Override
    public int least(int blockSize) {
      return least;
    }

    @Override
    public int usualLength(int blockSize) {
      return mean;
    }

    public boolean fits(int greatest) {
      return least >= GearHash.WINDOW && least < mean && mean < greatest;
    }

    /** The greatest chance that gives no less than the mean. */
    public double chance(int greatest) {
      double low = 0;
      double high = 0.25;
      for (int step = 0; step < Long.SIZE; step++) {
        double middle = (low + high) / 2;
        if (meanOf(least, middle, greatest) < mean) {
          high = middle;
        } else {
          low = middle;
        }
      }
      return low;
    }

    @Override
    public String label() {
      return " content/" + least + "/" + mean + (cutsInZeros ? "/zeros" : "");
    }
  }
}
