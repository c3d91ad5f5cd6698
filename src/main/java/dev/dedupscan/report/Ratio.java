package dev.dedupscan.report;

import org.jspecify.annotations.Nullable;

/**
 * One size over another, with the widest bounds that their intervals allow. Later releases may add
 * methods, so do not implement it.
 */
public interface Ratio {
  /** The ratio, or its best estimate. */
  double value();

  /** The lower end of the 99% interval; the value itself if exact. */
  double low();

  /** The upper end of the 99% interval; the value itself if exact. */
  double high();

  /** Whether either size is an estimate. */
  boolean estimated();

  /** The size before a saving over that after it. Null if that is unknown, or either is zero. */
  static @Nullable Ratio of(Figure before, @Nullable Figure after) {
    if (after == null || before.value() == 0 || after.value() == 0) {
      return null;
    }
    // Neither size is zero, so a bound of one byte keeps the ratio and its inverse finite.
    return new SizeRatio(
        (double) before.value() / after.value(),
        (double) Math.max(1, before.low()) / after.high(),
        (double) before.high() / Math.max(1, after.low()),
        before.estimated() || after.estimated());
  }
}
