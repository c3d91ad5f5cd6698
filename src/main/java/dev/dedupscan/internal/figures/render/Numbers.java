package dev.dedupscan.internal.figures.render;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** Numbers and times as people read them, without the locale or a formatter's start-up cost. */
final class Numbers {
  private Numbers() {}

  /** Such as {@code 1,234,567}. */
  static String count(long count) {
    StringBuilder digits = new StringBuilder(Long.toString(count));
    for (int at = digits.length() - 3; at > (count < 0 ? 1 : 0); at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  /** Such as {@code 1 file} or {@code 2,000 files}. */
  static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  static String decimal(double value, int places) {
    return new BigDecimal(value).setScale(places, RoundingMode.HALF_EVEN).toPlainString();
  }

  /** With only the decimals that it needs, up to four. */
  static String plain(double value) {
    return new BigDecimal(decimal(value, 4)).stripTrailingZeros().toPlainString();
  }

  /** To three digits in powers of 1000, as disks are sold, such as {@code 1.50 TB}. */
  static String decimalSize(long bytes) {
    BigDecimal rounded = new BigDecimal(bytes, new MathContext(3));
    int power = (rounded.precision() - rounded.scale() - 1) / 3;
    return rounded.scaleByPowerOfTen(-3 * power).toPlainString()
        + (power == 0 ? " B" : " " + "kMGTPE".charAt(power - 1) + "B");
  }

  static String ratio(double ratio) {
    return decimal(ratio, ratio < 99.995 ? 2 : 0) + "x";
  }

  /** A fraction as a percentage, which is 100.0% only if nothing is left. */
  static String percent(double fraction) {
    return decimal(fraction < 1 ? Math.min(99.9, 100 * fraction) : 100 * fraction, 1) + "%";
  }

  static String duration(long millis) {
    if (millis < 59_950) {
      return decimal(millis / 1000.0, millis < 9_995 ? 2 : 1) + " s";
    }
    long seconds = (millis + 500) / 1000;
    return seconds < 3600
        ? seconds / 60 + " min " + seconds % 60 + " s"
        : seconds / 3600 + " h " + seconds / 60 % 60 + " min";
  }

  /** Such as {@code 2026-03-01 14:05 UTC}. */
  static String time(long epochMillis) {
    long minute = Math.floorDiv(epochMillis, 60_000);
    String iso = LocalDateTime.ofEpochSecond(minute * 60, 0, ZoneOffset.UTC).toString();
    return iso.replace('T', ' ') + " UTC";
  }
}
