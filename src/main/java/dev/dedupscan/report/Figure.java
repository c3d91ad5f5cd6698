package dev.dedupscan.report;

import com.google.common.math.LongMath;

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

  /** The sum of two figures, whose bounds add up too. */
  public Figure plus(Figure other) {
    return new Figure(
        LongMath.saturatedAdd(value, other.value),
        LongMath.saturatedAdd(low, other.low),
        LongMath.saturatedAdd(high, other.high),
        estimated || other.estimated);
  }

  /** The figure and its bounds times a factor that is not negative, each rounded. */
  public Figure times(double factor) {
    return new Figure(
        Math.round(value * factor), Math.round(low * factor), Math.round(high * factor), estimated);
  }
}
