package dev.dedupscan.internal.figures.estimate;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.core.util.LongArrays;
import dev.dedupscan.internal.figures.targets.BlockSum;
import dev.dedupscan.internal.figures.targets.StorageModel;
import dev.dedupscan.report.Figure;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Estimates what two sampled scans have in common, and what each has beyond the other. Both sample
 * the same fingerprints, so each part is measured directly. The difference of two estimates would
 * have the error of the whole.
 */
public final class ChangeEstimator {
  /** No block weighs more than so many copies where the references of all are estimated. */
  private static final int MOST_WEIGHT = 16;

  private final BlockSum space;
  private final @Nullable StorageModel model;
  private final double rate;
  private final MomentsAccumulator.Group samples = new MomentsAccumulator.Group();
  private final Part kept;
  private final Part added;
  private final Part removed;

  /** For each scan, its sampled blocks and their references, with and without a limit on weight. */
  private final long[] olderSeen = new long[3];

  private final long[] newerSeen = new long[3];

  /** The model is null for distinct blocks, uncompressed. */
  public ChangeEstimator(BlockSum space, @Nullable StorageModel model, Sampling sampling) {
    this.space = space;
    this.model = model;
    rate = Sampling.rate(sampling.index());
    kept = new Part();
    added = new Part();
    removed = new Part();
  }

  /** Adds a block whose references are those that the two scans take together. */
  public void add(Block block, long older, long newer) {
    long both = copies(block, block.references);
    long olderCopies = copies(block, older);
    long newerCopies = copies(block, newer);
    kept.add(block, olderCopies + newerCopies - both);
    added.add(block, both - olderCopies);
    removed.add(block, both - newerCopies);
    if (block.kind == BlockKind.DATA) {
      see(olderSeen, older);
      see(newerSeen, newer);
    }
  }

  private long copies(Block block, long references) {
    return model == null ? Math.min(1, references) : model.copies(block, references);
  }

  private static void see(long[] seen, long references) {
    seen[0] += Math.min(1, references);
    seen[1] += Math.min(MOST_WEIGHT, references);
    seen[2] += references;
  }

  public void endShard() {
    samples.endShard();
  }

  public void merge(ChangeEstimator other) {
    samples.merge(other.samples);
    kept.merge(other.kept);
    added.merge(other.added);
    removed.merge(other.removed);
    LongArrays.add(olderSeen, other.olderSeen);
    LongArrays.add(newerSeen, other.newerSeen);
  }

  /** Each of these takes the exact number of non-zero blocks in a scan. */
  public Figure kept(long olderBlocks, long newerBlocks) {
    return kept.total(
        Math.min(hiddenCopies(olderSeen, olderBlocks), hiddenCopies(newerSeen, newerBlocks)));
  }

  public Figure added(long newerBlocks) {
    return added.total(hiddenCopies(newerSeen, newerBlocks));
  }

  public Figure removed(long olderBlocks) {
    return removed.total(hiddenCopies(olderSeen, olderBlocks));
  }

  /**
   * A sampled index may miss a block with very many references. All references are counted, though,
   * so those that the ordinary blocks cannot account for bound what such blocks add.
   */
  private double hiddenCopies(long[] seen, long allBlocks) {
    double ordinary = seen[0] == 0 ? 0 : Estimate.count(seen[0], rate).low() * seen[1] / seen[0];
    return rate == 1
        ? 0
        : Math.max(0, allBlocks - Math.max(ordinary, (double) seen[2]))
            * space.mostSlope()
            / Math.max(1, space.most());
  }

  /** The stored copies that belong to one part of the change. */
  private final class Part {
    private final MomentsAccumulator costs = samples.newSample();
    private final StorageModel.@Nullable Allocator packed =
        model == null ? null : model.newAllocator();
    private final MomentsAccumulator ratios = samples.newSample();
    private long emptyBytes;
    private long dataBytes;
    private long blocks;

    // Of a block's copies beyond the first, the cost of those that were sized and the number of the
    // others.
    private long furtherBytes;
    private long furtherUnsized;

    void add(Block block, long copies) {
      if (copies == 0) {
        return;
      }
      boolean sized = block.sizes.length == 0 || block.sizes[0] != Block.NOT_SIZED;
      long cost = sized ? space.cost().of(block, 1) : 0;
      if (block.kind != BlockKind.DATA) {
        emptyBytes += copies * cost;
        return;
      }
      blocks++;
      dataBytes += block.length;
      furtherBytes += (copies - 1) * cost;
      furtherUnsized += sized ? 0 : copies - 1;
      if (sized) {
        costs.add((double) cost, 1, 1);
        ratios.add((double) cost, block.length, 1);
      }
      if (sized && packed != null) {
        long references = block.references;
        block.references = 1;
        packed.add(block);
        block.references = references;
      }
    }

    void merge(Part other) {
      emptyBytes += other.emptyBytes;
      blocks += other.blocks;
      dataBytes += other.dataBytes;
      furtherBytes += other.furtherBytes;
      furtherUnsized += other.furtherUnsized;
      if (packed != null) {
        packed.merge(Objects.requireNonNull(other.packed));
      }
    }

    Figure total(double hiddenCopies) {
      if (model != null && model.onlyShrinks() && rate == 1) {
        return SampledResultSection.shrink(
                Estimate.exact((double) dataBytes), ratios, model.cut().blockSize())
            .plus(Estimate.exact((double) emptyBytes))
            .figure();
      }
      double most = (double) space.most();
      Moments seen = costs.moments();
      Estimate count = rate == 1 ? Estimate.exact((double) blocks) : Estimate.count(blocks, rate);
      Estimate each = seen.ratio(count.value(), 1, 0, most);
      if (packed != null && seen.value() > 0) {
        // Packing wastes up to as much again, and more in order than the sample shows when
        // shuffled.
        double withWaste = Math.min(most, packed.allocatedBytes() / seen.weight());
        each =
            new Estimate(each.value(), each.low(), Math.min(most, 2 * each.high()))
                .movedTo(withWaste);
      }
      Estimate first = count.times(each);
      // With no block seen, the count's value is its upper bound, which would be a change out of
      // nothing.
      double value =
          blocks == 0 ? 0 : first.value() + (furtherBytes + furtherUnsized * each.value()) / rate;
      double low = Math.max(0, first.low()) + furtherBytes;
      double high =
          first.high() + (furtherBytes + furtherUnsized * most) / rate + hiddenCopies * most;
      return new Estimate(value + emptyBytes, Math.min(low, value) + emptyBytes, high + emptyBytes)
          .figure();
    }
  }
}
