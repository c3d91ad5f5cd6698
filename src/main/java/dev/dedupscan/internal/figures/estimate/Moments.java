package dev.dedupscan.internal.figures.estimate;

/**
 * The sums over a random sample of blocks, each with a value and a weight, from which the ratio of
 * value to weight among all blocks is estimated.
 */
record Moments(
    double weight, double value, double weightSquares, double products, double valueSquares) {
  /** With two, a class of blocks that the sample missed is covered as well as by the exact law. */
  private static final int UNSEEN_BLOCKS = 2;

  /**
   * The ratio among all blocks. Each bound supposes that the sample just missed blocks at that end
   * of the possible range, so a small or uniform sample gives a wide interval and never a false
   * one. With no sample at all, the value is the top of the range.
   *
   * @param allWeight the weight of all blocks, sampled or not
   * @param heaviest the greatest weight of one block
   * @param least the lowest ratio that one block can have
   * @param most the highest
   */
  Estimate ratio(double allWeight, double heaviest, double least, double most) {
    if (weight == 0 || least == most) {
      return new Estimate(most, least, most);
    }
    double seen = value / weight;
    double unseenShare = 1 - weight / allWeight;
    if (unseenShare <= 0) {
      return Estimate.exact(seen);
    }
    double low = Math.min(seen, unseenRatio(most, least, heaviest, unseenShare));
    double high = Math.max(seen, unseenRatio(least, most, heaviest, unseenShare));
    return new Estimate(
        seen, seen + unseenShare * (low - seen), seen + unseenShare * (high - seen));
  }

  /** How near to {@code end} the ratio among the blocks outside the sample may be. */
  private double unseenRatio(double otherEnd, double end, double heaviest, double unseenShare) {
    double total = weight + UNSEEN_BLOCKS * heaviest;
    double mean = (value + UNSEEN_BLOCKS * heaviest * end) / total;
    double extreme = heaviest * (end - mean);
    double residuals =
        Math.max(0, valueSquares - 2 * mean * products + mean * mean * weightSquares)
            + UNSEEN_BLOCKS * extreme * extreme;
    double range = end - otherEnd;
    double variance = residuals / (total * total) / unseenShare / (range * range);
    double place = (mean - otherEnd) / range;
    double size = place * (1 - place) / variance - 1;
    // The beta law is continuous and blocks are whole, which tells when few lie outside the sample.
    double oneBlock = heaviest / weight * (1 - unseenShare) / unseenShare;
    return otherEnd
        + range * Math.min(1, upperBetaQuantile(place * size, (1 - place) * size) + oneBlock);
  }

  /** By Paulson's approximation, and 1 for the shapes that are too flat for it. */
  private static double upperBetaQuantile(double a, double b) {
    if (!(a >= 0.5 && b >= 1 && Double.isFinite(a + b))) {
      return 1;
    }
    double zz = Estimate.Z * Estimate.Z;
    double spreadA = 1 / (9 * a);
    double spreadB = 1 / (9 * b);
    double centreA = 1 - spreadA;
    double centreB = 1 - spreadB;
    double divisor = centreB * centreB - zz * spreadB;
    double margin = Math.sqrt(zz * (centreA * centreA * spreadB + divisor * spreadA));
    double root = (centreA * centreB + margin) / divisor;
    double odds = a / b * root * root * root;
    return odds / (1 + odds);
  }
}
