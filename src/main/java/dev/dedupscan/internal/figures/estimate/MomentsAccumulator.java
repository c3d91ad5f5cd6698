package dev.dedupscan.internal.figures.estimate;

import com.google.common.primitives.Doubles;
import java.io.Serializable;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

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
    double[] sums = Doubles.toArray(Arrays.asList(settled));
    return new Moments(sums[0], sums[1], sums[2], sums[3], sums[4]);
  }

  /** All the samples of one section, so that they are settled and merged together. */
  static final class Group implements Serializable {
    private final List<MomentsAccumulator> all = new ArrayList<>();

    MomentsAccumulator newSample() {
      MomentsAccumulator sample = new MomentsAccumulator();
      all.add(sample);
      return sample;
    }

    MomentsAccumulator[] newSamples(int count) {
      MomentsAccumulator[] samples = new MomentsAccumulator[count];
      Arrays.setAll(samples, unused -> newSample());
      return samples;
    }

    void endShard() {
      all.forEach(MomentsAccumulator::endShard);
    }

    void merge(Group other) {
      for (int i = 0; i < all.size(); i++) {
        all.get(i).merge(other.all.get(i));
      }
    }
  }
}
