package dev.dedupscan.internal.estimate;

import java.io.Serializable;
import java.math.BigDecimal;
import java.util.Arrays;

/**
 * Gathers {@link Moments}. A shard is always read in the same order, so its sums are taken in
 * floating point; shards come in any order, so their sums are added without rounding.
 */
final class MomentsAccumulator implements Serializable {
  private static final int SUMS = 5;

  private final double[] open = new double[SUMS];
  private final BigDecimal[] settled = new BigDecimal[SUMS];

  MomentsAccumulator() {
    Arrays.fill(settled, BigDecimal.ZERO);
  }

  void add(double value, double weight, long times) {
    double count = (double) times;
    open[0] += count * weight;
    open[1] += count * value;
    open[2] += count * weight * weight;
    open[3] += count * value * weight;
    open[4] += count * value * value;
  }

  void endShard() {
    for (int i = 0; i < SUMS; i++) {
      settled[i] = settled[i].add(new BigDecimal(open[i]));
      open[i] = 0;
    }
  }

  void merge(MomentsAccumulator other) {
    for (int i = 0; i < SUMS; i++) {
      settled[i] = settled[i].add(other.settled[i]);
    }
  }

  Moments moments() {
    endShard();
    return new Moments(
        settled[0].doubleValue(),
        settled[1].doubleValue(),
        settled[2].doubleValue(),
        settled[3].doubleValue(),
        settled[4].doubleValue());
  }
}
