package dev.dedupscan.internal.estimate;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.targets.BlockSum;
import dev.dedupscan.internal.targets.StorageModel;
import java.io.Serializable;
import java.util.Objects;

/**
 * Learns what packing wastes by running a target's own packer on the sample.
 *
 * <p>Packed space is no sum over blocks, so the sample does not show its variance. But one more
 * fragment adds at most about twice its own share, since a packer of this kind keeps blocks over
 * half full, and those ceilings bound the variance.
 */
final class PackingEstimator implements Serializable {
  private static final int MOST_COPIES = 64;

  private final BlockSum space;
  private final StorageModel.Allocator packed;
  private final StorageModel.Allocator empty;
  private final Block copy;
  private final MomentsAccumulator costs;
  private final MomentsAccumulator ceilings;

  /** Each block is packed so many times, lest the few bins left open be scaled up with the rest. */
  private final int copies;

  PackingEstimator(
      StorageModel model, BlockSum space, long oneIn, MomentsAccumulator.Group samples) {

    this.space = space;
    packed = Objects.requireNonNull(model.newAllocator());
    empty = Objects.requireNonNull(model.newAllocator());
    copy = new Block(model.cut().codecs().size());
    costs = samples.newSample();
    ceilings = samples.newSample();
    copies = (int) Math.min(oneIn, MOST_COPIES);
  }

  void add(SumEstimator.Sample sample, Block block) {
    long rest = block.references % space.period();
    if (sample == SumEstimator.Sample.EMPTY) {
      empty.add(block);
    } else if (sample == SumEstimator.Sample.DISTINCT && rest > 0) {
      measure(block, rest, 1);
      copy.copy(block, null).references = rest;
      for (int i = 0; i < copies; i++) {
        packed.add(copy);
      }
    } else if (sample == SumEstimator.Sample.POSITIONS
        && space.period() == BlockSum.PER_REFERENCE) {
      measure(block, 1, block.references);
      copy.copy(block, null).references *= copies;
      packed.add(copy);
    }
  }

  /** A fragment uses up a block's bytes or its references, whichever run out first. */
  private void measure(Block block, long references, long times) {
    double cost = (double) space.cost().of(block, references);
    double share = Math.max(cost, references * space.slope(block));
    costs.add(cost, 1, times);
    ceilings.add(Math.min((double) space.most(), 2 * share), 1, times);
  }

  void merge(PackingEstimator other) {
    packed.merge(other.packed);
    empty.merge(other.empty);
  }

  Moments withWaste(Moments unpacked) {
    double waste = (double) packed.allocatedBytes() / copies - costs.moments().value();
    double value = unpacked.value() + waste;
    return new Moments(
        unpacked.weight(),
        value,
        unpacked.weightSquares(),
        value,
        ceilings.moments().valueSquares());
  }

  long emptyBytes() {
    return empty.allocatedBytes();
  }
}
