package dev.dedupscan.internal.figures.analysis;

import dev.dedupscan.internal.core.util.LongArrays;
import dev.dedupscan.internal.core.util.Sizes;
import java.math.RoundingMode;
import java.util.stream.LongStream;

/**
 * The least space that overwritten sectors can take, on a system that leaves the rest of their
 * blocks in place. A scan sees only that a block differs, and not how much of it. So the sectors
 * are taken to lie in those blocks that compress best.
 */
final class Overwrites {
  private static final int CLASSES = 64;

  // The blocks that only one scan has, by their stored size over their length.
  private final long[] lengths = new long[CLASSES + 1];
  private final long[] costs = new long[CLASSES + 1];

  void add(long length, long cost) {
    int ratio = (int) Math.min(CLASSES, (double) CLASSES * cost / length);
    lengths[ratio] += length;
    costs[ratio] += cost;
  }

  void merge(Overwrites other) {
    LongArrays.add(lengths, other.lengths);
    LongArrays.add(costs, other.costs);
  }

  /** The share of these blocks that is overwritten sectors. */
  double shareOf(Overwrites sectors) {
    return Math.min(
        1,
        (double) LongStream.of(sectors.lengths).sum() / Math.max(1, LongStream.of(lengths).sum()));
  }

  /** {@code sectors} has the same side of the change in blocks of one sector. */
  long leastSpace(Overwrites sectors) {
    long space = 0;
    long left = LongStream.of(sectors.lengths).sum();
    for (int ratio = 0; ratio <= CLASSES && left > 0; ratio++) {
      long taken = Math.min(left, lengths[ratio]);
      space += taken == 0 ? 0 : Sizes.scale(costs[ratio], taken, lengths[ratio], RoundingMode.DOWN);
      left -= taken;
    }
    return space;
  }
}
