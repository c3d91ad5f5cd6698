package dev.dedupscan.internal.render;

import dev.dedupscan.internal.util.PlainText;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.Figure;
import org.jspecify.annotations.Nullable;

/**
 * One value as a person reads it.
 *
 * @param interval its 99% interval, such as {@code 1.19..1.21 GiB}; empty unless it is an estimate
 */
record Cell(String text, String interval) {
  static final Cell BLANK = of("");

  static Cell of(String text) {
    return new Cell(PlainText.of(text), "");
  }

  static Cell size(long bytes) {
    return of(Sizes.format(bytes));
  }

  static Cell size(@Nullable Figure bytes) {
    if (bytes == null) {
      return BLANK;
    }
    return bytes.estimated()
        ? estimate(
            Sizes.format(bytes.value()), Sizes.format(bytes.low()), Sizes.format(bytes.high()))
        : size(bytes.value());
  }

  static Cell count(@Nullable Figure count) {
    if (count == null) {
      return BLANK;
    }
    String text = Numbers.count(count.value());
    return count.estimated()
        ? estimate(text, Numbers.count(count.low()), Numbers.count(count.high()))
        : of(text);
  }

  static Cell ratio(@Nullable Ratio ratio) {
    if (ratio == null) {
      return BLANK;
    }
    String text = Numbers.ratio(ratio.value());
    return ratio.estimated()
        ? estimate(text, Numbers.ratio(ratio.low()), Numbers.ratio(ratio.high()))
        : of(text);
  }

  /** The share of the data that a ratio saves; negative if the data grows. */
  static Cell saved(@Nullable Ratio ratio) {
    if (ratio == null) {
      return BLANK;
    }
    String text = percentSaved(ratio.value());
    return ratio.estimated()
        ? estimate(text, percentSaved(ratio.low()), percentSaved(ratio.high()))
        : of(text);
  }

  private static String percentSaved(double ratio) {
    return Numbers.percent(1 - 1 / ratio);
  }

  private static Cell estimate(String text, String low, String high) {
    String unit = unit(low);
    String from = unit.equals(unit(high)) ? low.substring(0, low.length() - unit.length()) : low;
    return new Cell("~" + text, from + ".." + high);
  }

  private static String unit(String number) {
    int end = number.length();
    while (!Character.isDigit(number.charAt(end - 1))) {
      end--;
    }
    return number.substring(end);
  }

  boolean estimated() {
    return !interval.isEmpty();
  }

  /** The value for use in a sentence, followed by its interval if it has one. */
  String inline() {
    return estimated() ? text + " (" + interval + ")" : text;
  }
}
