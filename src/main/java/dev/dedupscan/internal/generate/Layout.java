package dev.dedupscan.internal.generate;

import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.SplitMix;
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
  private record Group(long firstBlock, long blocks, long references, Calibration.Dose dose) {}

  private final long size;
  private final int blockSize;
  private final long wholeBlocks;
  private final long dataSlots;
  private final long distinct;

  /** The length of the short last block if it holds data, as a distinct block of its own. */
  private final int dataTail;

  private final BlockFiller painter;
  private final Permutation shuffle;
  private final List<Group> groups = new ArrayList<>();
  private final long[] firstSlots;
  private final int tailNoise;
  private final double compression;

  /** Refuses a shape that this size or the codec cannot have. */
  public Layout(DataShape shape, long size, long seed) {
    this.size = size;
    blockSize = shape.blockSize();
    wholeBlocks = size / blockSize;
    dataSlots = wholeBlocks - Math.min(wholeBlocks, Math.round(shape.zeros() * size / blockSize));
    dataTail = shape.zeros() < 1 ? (int) (size % blockSize) : 0;
    distinct = distinctBlocks(shape.repeats().ratio());
    painter = new BlockFiller(blockSize, SplitMix.of(SplitMix.of(seed, 0), 0));
    shuffle = new Permutation(wholeBlocks, SplitMix.of(SplitMix.of(seed, 0), 1));
    try (Calibration calibration = new Calibration(blockSize, shape.codec(), painter)) {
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
      long noise = (long) calibration.doseFor(overall).more() * dataTail / blockSize;
      tailNoise = (int) Math.max(BlockFiller.LEAST_NOISE, noise);
      boolean few = distinct <= FEW_BLOCKS && distinct * blockSize <= FEW_BYTES;
      compression = few ? measure(calibration) : 1 / overall;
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

  private void addGroups(DataShape shape, Calibration calibration) {
    Compressibility compressibility = shape.compressibility();
    double least = calibration.leastFraction();
    List<Repeats.Batch> batches = shape.repeats().scale(dataSlots, distinct);
    double[] means = compressibility.means(batches, least);
    long block = 0;
    for (int i = 0; i < means.length; i++) {
      Repeats.Batch batch = batches.get(i);
      for (Compressibility.Portion part : compressibility.spread(batch.blocks(), means[i], least)) {
        groups.add(
            new Group(
                block, part.blocks(), batch.references(), calibration.doseFor(part.fraction())));
        block += part.blocks();
      }
    }
  }

  private double measure(Calibration calibration) {
    double stored = dataTail == 0 ? 0 : calibration.storedSize(distinct, dataTail, tailNoise);
    for (Group group : groups) {
      for (long block = group.firstBlock; block < group.firstBlock + group.blocks; block++) {
        int bytes = calibration.storedSize(block, blockSize, group.dose.noise(block));
        stored += (double) bytes * group.references;
      }
    }
    return stored == 0 ? 1 : dataBytes() / stored;
  }

  public long size() {
    return size;
  }

  public int blockSize() {
    return blockSize;
  }

  /** The bytes outside zero blocks. */
  public long dataBytes() {
    return dataSlots * blockSize + dataTail;
  }

  /** The dedup ratio that a scan will find. */
  public double dedupRatio() {
    return dataBytes() == 0 ? 1 : (double) dataBytes() / (distinct * blockSize + dataTail);
  }

  /** The compression ratio that a scan will find, measured if there are few distinct blocks. */
  public double compressionRatio() {
    return compression;
  }

  /** Fills {@code canvas} to its limit with the output from {@code position}, a block's start. */
  void fill(ByteBuffer canvas, long position) {
    long index = position / blockSize;
    for (int offset = 0; offset < canvas.limit(); offset += blockSize, index++) {
      if (index < wholeBlocks) {
        paintSlot(canvas, offset, shuffle.apply(index));
      } else if (dataTail > 0) {
        painter.paint(canvas, offset, dataTail, distinct, tailNoise);
      } else {
        painter.paintZeros(canvas, offset, canvas.limit() - offset);
      }
    }
  }

  private void paintSlot(ByteBuffer canvas, int offset, long slot) {
    if (slot >= dataSlots) {
      painter.paintZeros(canvas, offset, blockSize);
      return;
    }
    int found = Arrays.binarySearch(firstSlots, slot);
    int at = found >= 0 ? found : -found - 2;
    Group group = groups.get(at);
    long block = group.firstBlock + (slot - firstSlots[at]) / group.references;
    painter.paint(canvas, offset, blockSize, block, group.dose.noise(block));
  }
}
