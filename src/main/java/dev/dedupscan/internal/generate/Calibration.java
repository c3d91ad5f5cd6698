package dev.dedupscan.internal.generate;

import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.spi.BlockSizer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Finds how many random bytes give a compressed size, by asking the real codec. */
final class Calibration implements AutoCloseable {
  private static final int SAMPLE_BYTES = 128 * Sizes.KIB;
  private static final double TOLERANCE = 0.01;

  private final int blockSize;
  private final BlockFiller filler;
  private final BlockSizer sizer;
  private final byte[] block;
  private final Map<Integer, Double> measured = new HashMap<>();

  /**
   * Blocks get one of two amounts of noise, since a single byte more can be too large a step.
   *
   * @param share the share of blocks that get {@code more}
   */
  record NoiseMix(int less, int more, double share) {
    /** Multiples of the golden ratio spread evenly, so any run of blocks is close to the share. */
    int noise(long block) {
      return ((block * 0x9E3779B97F4A7C15L) >>> 11) * 0x1p-53 < share ? more : less;
    }
  }

  Calibration(int blockSize, String codec, BlockFiller filler) {
    this.blockSize = blockSize;
    this.filler = filler;
    this.block = new byte[blockSize];
    try {
      this.sizer = Codecs.load(codec, blockSize);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The smallest compressed size over length that can be reached. */
  double leastFraction() {
    return fraction(BlockFiller.LEAST_NOISE);
  }

  NoiseMix mixFor(double fraction) {
    int less = BlockFiller.LEAST_NOISE;
    int more = blockSize;
    if (fraction >= 1) {
      return new NoiseMix(more, more, 0);
    }
    while (more - less > 1 && fraction(more) - fraction(less) > TOLERANCE * fraction) {
      int middle = (less + more) >>> 1;
      if (fraction(middle) <= fraction) {
        less = middle;
      } else {
        more = middle;
      }
    }
    double step = fraction(more) - fraction(less);
    return new NoiseMix(less, more, step > 0 ? (fraction - fraction(less)) / step : 0);
  }

  private double fraction(int noise) {
    return measured.computeIfAbsent(
        noise,
        unmeasured -> {
          int samples = Math.max(1, SAMPLE_BYTES / blockSize);
          double bytes = 0;
          for (int sample = 0; sample < samples; sample++) {
            bytes += storedSize(sample, blockSize, noise);
          }
          return bytes / samples / blockSize;
        });
  }

  /** What a scan counts for one block. */
  int storedSize(long number, int length, int noise) {
    filler.fill(BlockFiller.littleEndian(ByteBuffer.wrap(block)), 0, length, number, noise);
    return Math.min(length, sizer.compressedSize(block, 0, length));
  }

  @Override
  public void close() {
    sizer.close();
  }
}
