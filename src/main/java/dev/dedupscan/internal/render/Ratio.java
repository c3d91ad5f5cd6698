package dev.dedupscan.internal.render;

import dev.dedupscan.report.Figure;
import org.jspecify.annotations.Nullable;

/**
 * One size over another, with the widest bounds that their intervals allow.
 *
 * @param estimated whether either size is an estimate
 */
record Ratio(double value, double low, double high, boolean estimated) {
  /** Null if the later size is unknown, or if either is zero. */
  static @Nullable Ratio of(Figure before, @Nullable Figure after) {
    if (after == null || before.value() == 0 || after.value() == 0) {
      return null;
    }
    // Neither size is zero, so a bound of one byte keeps the ratio and its inverse finite.
    return new Ratio(
        (double) before.value() / after.value(),
        (double) Math.max(1, before.low()) / after.high(),
        (double) before.high() / Math.max(1, after.low()),
        before.estimated() || after.estimated());
  }

  /** The same for a step that never enlarges the data, whatever the two intervals say. */
  static @Nullable Ratio ofShrinking(Figure before, @Nullable Figure after) {
    Ratio ratio = of(before, after);
    if (ratio == null) {
      return null;
    }
    double low = Math.min(ratio.value, Math.max(1, ratio.low));
    return new Ratio(ratio.value, low, ratio.high, ratio.estimated);
  }
}
