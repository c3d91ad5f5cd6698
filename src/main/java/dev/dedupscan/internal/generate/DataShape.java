package dev.dedupscan.internal.generate;

import dev.dedupscan.internal.util.Sizes;

/**
 * What generated data is like, whatever its size. Ratios leave zeros out, as those of a scan do.
 *
 * @param codec the codec under which {@code compressibility} holds
 * @param zeros the share of all bytes that lie in zero blocks
 */
public record DataShape(
    int blockSize, Repeats repeats, String codec, Compressibility compressibility, double zeros) {

  /** Blocks of 4 KiB that neither repeat nor compress. */
  public static DataShape plain() {
    return new DataShape(4 * Sizes.KIB, Repeats.even(1), "lz4", Compressibility.even(1), 0);
  }
}
