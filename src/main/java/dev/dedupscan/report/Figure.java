package dev.dedupscan.report;

/**
 * A count of bytes or blocks, exact or estimated.
 *
 * @param value the count, or its best estimate
 * @param low the lower end of the 99% interval; the value itself if exact
 * @param high the upper end of the 99% interval; the value itself if exact
 * @param estimated whether it comes from a sample
 */
public record Figure(long value, long low, long high, boolean estimated) {
  /** A figure that was counted in full. */
  public static Figure exact(long value) {
    return new Figure(value, value, value, false);
  }
}
