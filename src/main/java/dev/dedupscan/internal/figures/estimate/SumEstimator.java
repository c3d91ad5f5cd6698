package dev.dedupscan.internal.figures.estimate;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.figures.targets.BlockSum;
import java.io.Serializable;
import java.util.function.UnaryOperator;

/**
 * Estimates one {@link BlockSum}, in two parts that are both bounded for each block. What grows
 * with references comes from the sample of positions, and the rest from the sample of fingerprints.
 * So a block with a million references weighs no more in either than any other.
 */
final class SumEstimator implements Serializable {
  private final BlockSum sum;
  private final MomentsAccumulator empty;
  private final MomentsAccumulator distinct;
  private final MomentsAccumulator positions;

  SumEstimator(BlockSum sum, MomentsAccumulator.Group samples) {
    this.sum = sum;
    empty = samples.newSample();
    distinct = samples.newSample();
    positions = samples.newSample();
  }

  void add(Sample sample, Block block) {
    long rest = block.references % sum.period();
    switch (sample) {
      case EMPTY -> empty.add((double) sum.cost().of(block, block.references), 1, 1);
      case POSITIONS -> positions.add(sum.slope(block), 1, block.references);
      case DISTINCT ->
          distinct.add(rest == 0 ? 0 : sum.cost().of(block, rest) - rest * sum.slope(block), 1, 1);
    }
  }

  Estimate total(Population all) {
    return total(all, moments -> moments).plus(empty());
  }

  Estimate empty() {
    return Estimate.exact(empty.moments().value());
  }

  /** The total without empty blocks. {@code adjust} may add the space that packing wastes. */
  Estimate total(Population all, UnaryOperator<Moments> adjust) {
    long period = sum.period();
    double least = all.withEmpty() ? 0 : (double) sum.least();
    double most = (double) sum.most();
    double blocks = (double) all.positions();
    Estimate total = Estimate.exact(0);
    if (period != BlockSum.ONCE || sum.mostUnshared() > 0) {
      Moments seen = positions.moments();
      Moments adjusted = period == BlockSum.PER_REFERENCE ? adjust.apply(seen) : seen;
      total =
          Estimate.exact(blocks).times(adjusted.ratio(blocks, 1, least / period, sum.mostSlope()));
    }
    if (period != BlockSum.PER_REFERENCE) {
      Estimate each =
          adjust
              .apply(distinct.moments())
              .ratio(all.distinct().value(), 1, period == BlockSum.ONCE ? least : -most, most);
      total = total.plus(all.distinct().times(each));
    }
    return total.within(0, blocks * most);
  }

  /**
   * The blocks that a section's samples were drawn from.
   *
   * @param positions how many blocks the sample of positions stands for
   * @param distinct how many distinct blocks the sample of fingerprints stands for
   * @param distinctBytes the length of those, as far as the index and the tallies bound it
   * @param withEmpty whether empty blocks are among the positions
   */
  record Population(long positions, Estimate distinct, Estimate distinctBytes, boolean withEmpty) {}

  /** The three ways in which a sampled scan learns of a block. */
  enum Sample {
    /** Empty blocks, which are all counted. */
    EMPTY,
    /** The distinct non-zero blocks that were compressed. */
    DISTINCT,
    /** Non-zero blocks, with as many references as the sample of positions holds. */
    POSITIONS
  }
}
