package dev.dedupscan.internal.targets;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.util.LongArrays;
import dev.dedupscan.internal.util.Sizes;
import java.io.Serializable;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.Collections;
import java.util.Random;
import java.util.stream.LongStream;

/**
 * A histogram of fragments by size and reference count, and the space that they pack into.
 *
 * <p>A real packer's result depends on the order of writes, which a scan does not know. So the
 * packer runs on the histogram in one fixed, shuffled order, and the result depends on the data
 * alone. A larger histogram is scaled down to {@link #SAMPLE} fragments, and the result scaled up.
 *
 * <p>Row 0 holds fragments with one reference. Row k holds those of which k fit under the cap on
 * references, and each is charged a kth of the cap, so no block ever exceeds it.
 */
final class Fragments implements Serializable {
  /** Every count up to 15 divides it, so equal fragments leave no partly filled block to scale. */
  private static final int SAMPLE = 360_360;

  private static final int ROWS = 16;

  private final Packing packing;
  private final boolean capped;
  private final long[] counts;

  /** Blocks whose one fragment uses up the cap. */
  private long saturatedBlocks;

  Fragments(Packing packing) {
    this.packing = packing;
    capped = packing.maxReferences() < Long.MAX_VALUE;
    counts = new long[(capped ? ROWS : 1) * packing.capacity()];
  }

  /** Adds fragments that have one reference each. */
  void addCopies(int size, long copies) {
    counts[size] += copies;
  }

  /** Adds a deduplicated fragment, which is stored again whenever it reaches the cap. */
  void addShared(int size, long references) {
    long cap = packing.maxReferences();
    saturatedBlocks += references / cap;
    long rest = references % cap;
    if (rest > 0) {
      int row = rest == 1 || !capped ? 0 : (int) Math.min(ROWS - 1, cap / rest);
      counts[row * packing.capacity() + size]++;
    }
  }

  void merge(Fragments other) {
    saturatedBlocks += other.saturatedBlocks;
    LongArrays.add(counts, other.counts);
  }

  long packedBytes() {
    long total = LongStream.of(counts).sum();
    int[] cells = shuffledSample(total);
    Packing.Packer packer = new Packing.Packer(packing);
    for (int cell : cells) {
      int row = cell / packing.capacity();
      packer.add(cell % packing.capacity(), row == 0 ? 1 : packing.maxReferences() / row);
    }
    long blocks =
        total == 0 ? 0 : Sizes.scale(packer.blocks, total, cells.length, RoundingMode.CEILING);
    return (saturatedBlocks + blocks) * packing.size();
  }

  private int[] shuffledSample(long total) {
    int[] cells = new int[(int) Math.min(total, SAMPLE)];
    long seen = 0;
    int filled = 0;
    for (int cell = 0; cell < counts.length; cell++) {
      if (counts[cell] > 0) {
        seen += counts[cell];
        int end = (int) Sizes.scale(seen, cells.length, total, RoundingMode.CEILING);
        Arrays.fill(cells, filled, end, cell);
        filled = end;
      }
    }
    // Both the generator and the shuffle are specified, so every JVM gives the same order.
    Collections.shuffle(Ints.asList(cells), new Random(0));
    return cells;
  }
}
