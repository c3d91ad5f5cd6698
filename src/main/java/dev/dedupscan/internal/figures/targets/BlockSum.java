package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.block.Block;
import java.io.Serializable;

/**
 * A sum over blocks, with what must be known of it to estimate it from a sample.
 *
 * @param period how many references one stored copy serves: {@link #PER_REFERENCE} without dedup,
 *     {@link #ONCE} with it, or the system's cap on references
 * @param least the lowest cost of a non-zero block with from 1 to {@code period} references
 * @param most the highest such cost, of any block
 * @param mostUnshared with a period of {@link #ONCE}, the most that one reference costs of a block
 *     that is exempt from dedup
 */
public record BlockSum(Cost cost, long period, long least, long most, long mostUnshared)
    implements Serializable {
  /** No rule tells apart more references than this. */
  private static final long MANY = 1L << 31;

  public static final long PER_REFERENCE = 1;
  public static final long ONCE = Long.MAX_VALUE;

  public BlockSum(Cost cost, long period, long least, long most) {
    this(cost, period, least, most, 0);
  }

  /** The most that each reference to any block adds in the long run. */
  public double mostSlope() {
    return period == ONCE ? (double) mostUnshared : (double) most / period;
  }

  /** The space, or other amount, that so many copies of a block take. */
  @FunctionalInterface
  public interface Cost extends Serializable {
    long of(Block block, long references);
  }

  /** What each reference to a block adds in the long run. */
  public double slope(Block block) {
    if (period != ONCE) {
      return (double) cost.of(block, period) / period;
    }
    return mostUnshared == 0 ? 0 : (double) (cost.of(block, MANY + 1) - cost.of(block, MANY));
  }
}
