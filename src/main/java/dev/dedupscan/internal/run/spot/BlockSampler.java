package dev.dedupscan.internal.run.spot;

import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;

/**
 * A simple random sample of one cut's blocks, drawn while the inputs are listed.
 *
 * <p>In effect each block gets a random key and the lowest keys are kept. An input's keys are made
 * in rising order, and only while they can still be kept, so a device of any size costs no more
 * than the sample. They depend on its path alone, so the order of the listing does not matter.
 */
final class BlockSampler {
  /** Gives at worst one percentage point at 99%. */
  private static final int MOST_BLOCKS = 16_384;

  private static final int FEWEST_BLOCKS = 256;

  final Cut cut;
  long allBlocks;
  long allBytes;

  private final int size;
  private final PriorityQueue<SampledBlock> kept =
      new PriorityQueue<>((one, other) -> Double.compare(other.key, one.key));

  BlockSampler(Cut cut, int size) {
    this.cut = cut;
    this.size = size;
  }

  /** Fewer blocks if they are large, so that a check reads about 1 GiB at most. */
  static int sizeFor(Cut cut) {
    return (int) Math.max(FEWEST_BLOCKS, Math.min(MOST_BLOCKS, Sizes.GIB / cut.blockSize()));
  }

  long blocksOf(Input input) {
    return Sizes.ceilDiv(input.size(), cut.blockSize());
  }

  void add(Input input) {
    long blocks = blocksOf(input);
    allBlocks += blocks;
    allBytes += input.size();
    // A shuffle of the input's block numbers, of which only the changed places are stored.
    Map<Long, Long> moved = new HashMap<>();
    double key = 0;
    for (long drawn = 0; drawn < blocks; drawn++) {
      long left = blocks - drawn;
      key -= StrictMath.log(Sampling.uniform(SplitMix.of(input.pathHash(), 2 * drawn))) / left;
      if (kept.size() == size) {
        if (key >= kept.element().key) {
          return;
        }
        kept.remove();
      }
      long index =
          drawn + Long.remainderUnsigned(SplitMix.of(input.pathHash(), 2 * drawn + 1), left);
      long offset = moved.getOrDefault(index, index) * cut.blockSize();
      int bytes = (int) Math.min(cut.blockSize(), input.size() - offset);
      kept.add(new SampledBlock(key, input, offset, bytes));
      moved.put(index, moved.getOrDefault(drawn, drawn));
    }
  }

  /** The sample in random order, so that its first part is a random sample too. */
  List<SampledBlock> sample() {
    List<SampledBlock> sample = new ArrayList<>(kept);
    sample.sort(Comparator.comparingDouble(sampled -> sampled.key));
    return sample;
  }

  /** One block of the sample. Sorting by {@code key} puts the sample in random order. */
  record SampledBlock(double key, Input input, long offset, int bytes) {}
}
