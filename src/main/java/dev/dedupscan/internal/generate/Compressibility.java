package dev.dedupscan.internal.generate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * How well blocks compress. A <i>fraction</i> is a block's compressed size over its length.
 *
 * @param overall the mean fraction of all blocks
 * @param distinct the mean fraction of distinct blocks
 * @param tenths the relative number of distinct blocks in each tenth of the range of fractions;
 *     empty if all blocks are alike
 */
public record Compressibility(double overall, double distinct, List<Long> tenths) {
  private static final int BISECTIONS = 40;
  private static final double STEEPEST_TILT = 200;

  /** Every block shrinks by the same ratio. */
  public static Compressibility even(double ratio) {
    return new Compressibility(1 / ratio, 1 / ratio, List.of());
  }

  /** So many distinct blocks, each at one fraction. */
  record Portion(long blocks, double fraction) {}

  /**
   * The mean fraction for each repeat class, most repeated first, that gives both means. Repeated
   * blocks often compress unlike the rest, so classes are split in two sets, at the point where the
   * sets differ least. If no split can give both, the overall mean wins.
   */
  double[] means(List<Repeats.RepeatClass> classes, double least) {
    double allBlocks = 0;
    double allReferences = 0;
    for (Repeats.RepeatClass repeatClass : classes) {
      allBlocks += repeatClass.blocks();
      allReferences += (double) repeatClass.blocks() * repeatClass.references();
    }
    int bestSplit = 0;
    double bestFirst = overall;
    double bestRest = overall;
    double blockShare = 0;
    double referenceShare = 0;
    double bestCost = Math.abs(overall - distinct);
    for (int split = 1; split < classes.size(); split++) {
      Repeats.RepeatClass repeatClass = classes.get(split - 1);
      blockShare += repeatClass.blocks() / allBlocks;
      referenceShare += (double) repeatClass.blocks() * repeatClass.references() / allReferences;
      double lean = referenceShare - blockShare;
      if (lean <= 0 || referenceShare >= 1) {
        continue;
      }
      // The gap between the two sets' fractions, cut back to where both can be reached.
      double most =
          Math.min((1 - overall) / (1 - referenceShare), (overall - least) / referenceShare);
      double fewest =
          Math.max((least - overall) / (1 - referenceShare), (overall - 1) / referenceShare);
      double gap = Math.max(fewest, Math.min(most, (overall - distinct) / lean));
      // A miss counts for much more than a wide gap.
      double cost = Math.abs(overall - gap * lean - distinct) + 1e-6 * Math.abs(gap);
      if (cost < bestCost && overall > least) {
        bestCost = cost;
        bestSplit = split;
        bestFirst = overall + gap * (1 - referenceShare);
        bestRest = overall - gap * referenceShare;
      }
    }
    double[] means = new double[classes.size()];
    Arrays.fill(means, 0, bestSplit, bestFirst);
    Arrays.fill(means, bestSplit, means.length, bestRest);
    return means;
  }

  /** Spreads blocks over the tenths, tilted so that their fractions average {@code mean}. */
  List<Portion> spread(long blocks, double mean, double least) {
    double[] levels = levels(least);
    double[] shares = blocks == 1 ? new double[0] : tilt(levels, mean);
    List<Portion> portions = new ArrayList<>();
    long left = blocks;
    double fractionLeft = blocks * mean;
    for (int tenth = 0; tenth < shares.length; tenth++) {
      long count = Math.min(left, (long) (blocks * shares[tenth]));
      if (count > 0) {
        portions.add(new Portion(count, levels[tenth]));
        left -= count;
        fractionLeft -= count * levels[tenth];
      }
    }
    if (left > 0) {
      portions.add(new Portion(left, fractionLeft / left));
    }
    return portions;
  }

  /** One fraction in each tenth, at the same place in each, so that they give the distinct mean. */
  private double[] levels(double least) {
    double blocks = 0;
    double floors = 0;
    for (int tenth = 0; tenth < tenths.size(); tenth++) {
      blocks += tenths.get(tenth);
      floors += (double) tenth * tenths.get(tenth);
    }
    double place = Math.max(0.05, Math.min(1, distinct * tenths.size() - floors / blocks));
    double[] levels = new double[tenths.size()];
    Arrays.setAll(levels, tenth -> Math.max(least, (tenth + place) / levels.length));
    return levels;
  }

  /** The tenths' shares, weighted exponentially to the mean; none if that cannot reach it. */
  private double[] tilt(double[] levels, double mean) {
    double[] shares = new double[levels.length];
    double low = -STEEPEST_TILT;
    double high = STEEPEST_TILT;
    double reached = 0;
    for (int step = 0; step < BISECTIONS; step++) {
      double slope = (low + high) / 2;
      double sum = 0;
      for (int tenth = 0; tenth < levels.length; tenth++) {
        shares[tenth] = tenths.get(tenth) * StrictMath.exp(slope * levels[tenth]);
        sum += shares[tenth];
      }
      reached = 0;
      for (int tenth = 0; tenth < levels.length; tenth++) {
        shares[tenth] /= sum;
        reached += shares[tenth] * levels[tenth];
      }
      if (reached < mean) {
        low = slope;
      } else {
        high = slope;
      }
    }
    return Math.abs(reached - mean) < 1e-4 * mean ? shares : new double[0];
  }
}
