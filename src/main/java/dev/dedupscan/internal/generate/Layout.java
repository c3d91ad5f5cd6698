package dev.dedupscan.internal.generate;

import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A shape at one size. Each whole block of the output has a slot; slots hold the data blocks in
 * order of number, each as often as it occurs, and then the zero blocks. Immutable.
 */
public final class Layout {
  /** Few enough blocks for their sizes to stray from the calibrated means. */
  private static final int FEW_BLOCKS = 256;

  private static final long FEW_BYTES = 16L * Sizes.MIB;

  /** A run of distinct blocks that are equally frequent and equally compressible. */
  private record Group(long firstBlock, long blocks, long references, Calibration.NoiseMix mix) {}

  public final long size;
  public final int blockSize;
  private final long wholeBlocks;
  private final long dataSlots;
  private final long distinct;

  /** The length of the short last block if it holds data, as a distinct block of its own. */
  private final int dataTail;

  private final BlockFiller filler;
  private final Permutation shuffle;
  private final List<Group> groups = new ArrayList<>();
  private final long[] firstSlots;
  private final int tailNoise;

  /** The compression ratio that a scan will find, measured if there are few distinct blocks. */
  public final double compressionRatio;

  /** Refuses a shape that this size or the codec cannot have. */
  public Layout(DataProfile.Shape shape, long size, long seed) {
    this.size = size;
    blockSize = shape.blockSize();
    wholeBlocks = size / blockSize;
    dataSlots = wholeBlocks - Math.min(wholeBlocks, Math.round(shape.zeros() * size / blockSize));
    dataTail = shape.zeros() < 1 ? (int) (size % blockSize) : 0;
    distinct = distinctBlocks(shape.repeats().ratio());
    filler = new BlockFiller(blockSize, SplitMix.of(SplitMix.of(seed, 0), 0));
    shuffle = new Permutation(wholeBlocks, SplitMix.of(SplitMix.of(seed, 0), 1));
    try (Calibration calibration = new Calibration(blockSize, shape.codec(), filler)) {
      double overall = shape.compressibility().overall();
      double least = calibration.leastFraction();
      if (overall < least * 0.999) {
        throw new InvalidSettingException(
            "%s cannot reach a compression ratio of %s on distinct blocks of %s; choose one from"
                + " 1:1 to %s, or another --codec or --block-size",
            shape.codec(),
            Ratios.format(1 / overall),
            Sizes.asOption(blockSize),
            Ratios.format(1 / least));
      }
      addGroups(shape, calibration);
      long noise = (long) calibration.mixFor(overall).more() * dataTail / blockSize;
      tailNoise = (int) Math.max(BlockFiller.LEAST_NOISE, noise);
      boolean few = distinct <= FEW_BLOCKS && distinct * blockSize <= FEW_BYTES;
      compressionRatio = few ? measure(calibration) : 1 / overall;
    }
    firstSlots = new long[groups.size()];
    for (int i = 1; i < firstSlots.length; i++) {
      firstSlots[i] = firstSlots[i - 1] + groups.get(i - 1).blocks * groups.get(i - 1).references;
    }
  }

  private long distinctBlocks(double ratio) {
    long wanted = Math.round((dataBytes() / ratio - dataTail) / blockSize);
    return Math.min(dataSlots, Math.max(1, wanted));
  }

  private void addGroups(DataProfile.Shape shape, Calibration calibration) {
    Compressibility compressibility = shape.compressibility();
    double least = calibration.leastFraction();
    List<Repeats.RepeatClass> classes = shape.repeats().scale(dataSlots, distinct);
    double[] means = compressibility.means(classes, least);
    long block = 0;
    for (int i = 0; i < means.length; i++) {
      Repeats.RepeatClass repeatClass = classes.get(i);
      for (Compressibility.Portion part :
          compressibility.spread(repeatClass.blocks(), means[i], least)) {
        Calibration.NoiseMix mix = calibration.mixFor(part.fraction());
        groups.add(new Group(block, part.blocks(), repeatClass.references(), mix));
        block += part.blocks();
      }
    }
  }

  private double measure(Calibration calibration) {
    double stored = dataTail == 0 ? 0 : calibration.storedSize(distinct, dataTail, tailNoise);
    for (Group group : groups) {
      for (long block = group.firstBlock; block < group.firstBlock + group.blocks; block++) {
        int bytes = calibration.storedSize(block, blockSize, group.mix.noise(block));
        stored += (double) bytes * group.references;
      }
    }
    return stored == 0 ? 1 : dataBytes() / stored;
  }

  /** The bytes outside zero blocks. */
  public long dataBytes() {
    return dataSlots * blockSize + dataTail;
  }

  /** The dedup ratio that a scan will find. */
  public double dedupRatio() {
    return dataBytes() == 0 ? 1 : (double) dataBytes() / (distinct * blockSize + dataTail);
  }

  /** Fills {@code buffer} to its limit with the output from {@code position}, a block's start. */
  void fill(ByteBuffer buffer, long position) {
    long index = position / blockSize;
    for (int offset = 0; offset < buffer.limit(); offset += blockSize, index++) {
      if (index < wholeBlocks) {
        fillSlot(buffer, offset, shuffle.apply(index));
      } else if (dataTail > 0) {
        filler.fill(buffer, offset, dataTail, distinct, tailNoise);
      } else {
        filler.fillZeros(buffer, offset, buffer.limit() - offset);
      }
    }
  }

  private void fillSlot(ByteBuffer buffer, int offset, long slot) {
    if (slot >= dataSlots) {
      filler.fillZeros(buffer, offset, blockSize);
      return;
    }
    int found = Arrays.binarySearch(firstSlots, slot);
    int at = found >= 0 ? found : -found - 2;
    Group group = groups.get(at);
    long block = group.firstBlock + (slot - firstSlots[at]) / group.references;
    filler.fill(buffer, offset, blockSize, block, group.mix.noise(block));
  }

  /** A seeded permutation of 0 to n - 1 with no table: a Feistel network with cycle walking. */
  static final class Permutation {
    private static final int ROUNDS = 4;

    private final long size;
    private final int halfBits;
    private final long[] keys = new long[ROUNDS];

    Permutation(long size, long seed) {
      this.size = size;
      this.halfBits = (Long.SIZE - Long.numberOfLeadingZeros(Math.max(1, size - 1)) + 1) / 2;
      Arrays.setAll(keys, round -> SplitMix.of(seed, round));
    }

    long apply(long index) {
      long mask = (1L << halfBits) - 1;
      long value = index;
      do {
        long left = value >>> halfBits;
        long right = value & mask;
        for (long key : keys) {
          long mixed = left ^ (SplitMix.of(key, right) & mask);
          left = right;
          right = mixed;
        }
        value = left << halfBits | right;
      } while (value >= size);
      return value;
    }
  }
}
