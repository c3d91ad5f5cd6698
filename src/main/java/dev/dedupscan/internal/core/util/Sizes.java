package dev.dedupscan.internal.core.util;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Byte counts as people type and read them, always in powers of 1024. */
public final class Sizes {
  public static final int KIB = 1 << 10;
  public static final int MIB = 1 << 20;
  public static final long GIB = 1L << 30;

  private static final String PREFIXES = "kmgtpe";
  private static final Pattern SIZE =
      Pattern.compile(
          "\\h*(\\d{1,20}(?:\\.\\d{0,20})?|\\.\\d{1,20})\\h*(?:([kmgtpe])i?)?(?:b|bytes?)?\\s*");

  private Sizes() {}

  /** Reads {@code 4096}, {@code 4k}, {@code 4KiB}, {@code 4 kb} or {@code 1.5g}. */
  public static long parse(String text) {
    Matcher match = SIZE.matcher(text.toLowerCase(Locale.ROOT));
    require(match.matches(), "'%s' is not a size; write it as 4096, 4k, 16MiB or 1.5g", text);
    BigDecimal bytes = new BigDecimal(match.group(1));
    String prefix = match.group(2);
    if (prefix != null) {
      bytes = bytes.multiply(BigDecimal.valueOf(1L << 10 * (PREFIXES.indexOf(prefix) + 1)));
    } else if (bytes.scale() > 0) {
      throw new InvalidSettingException(
          "'%s' has a fraction but no unit; write whole bytes, or add k, m or g", text);
    }
    require(
        bytes.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) <= 0,
        "'%s' is too large; sizes end below 8 EiB",
        text);
    return bytes.longValue();
  }

  /** The exact size in the shortest form that {@link #parse} reads, such as {@code 128k}. */
  public static String asOption(long bytes) {
    int unit = bytes == 0 ? 0 : Long.numberOfTrailingZeros(bytes) / 10;
    return unit == 0
        ? Long.toString(bytes)
        : (bytes >> 10 * unit) + PREFIXES.substring(unit - 1, unit);
  }

  /** The size to about three digits, such as {@code 1.50 GiB}, the same in every locale. */
  public static String format(long bytes) {
    if (Math.abs(bytes) < KIB) {
      return bytes + " B";
    }
    int unit = 0;
    double value = bytes / (double) KIB;
    for (; Math.abs(value) >= KIB - 0.5; unit++) {
      value /= KIB;
    }
    int decimals = Math.abs(value) < 9.995 ? 2 : Math.abs(value) < 99.95 ? 1 : 0;
    BigDecimal rounded = new BigDecimal(value).setScale(decimals, RoundingMode.HALF_UP);
    return rounded.toPlainString() + " " + Character.toUpperCase(PREFIXES.charAt(unit)) + "iB";
  }

  /** The least multiple of {@code unit} that is at least {@code value}. */
  public static long roundUp(long value, long unit) {
    return ceilDiv(value, unit) * unit;
  }

  public static long ceilDiv(long value, long divisor) {
    return -Math.floorDiv(-value, divisor);
  }

  /** The value times a fraction, exact even where the product would not fit in a long. */
  public static long scale(long value, long numerator, long denominator, RoundingMode rounding) {
    BigDecimal product = BigDecimal.valueOf(value).multiply(BigDecimal.valueOf(numerator));
    return product.divide(BigDecimal.valueOf(denominator), 0, rounding).longValueExact();
  }

  /** A block size in the largest unit that divides it, such as {@code 128 KiB}. */
  public static String formatBlock(int bytes) {
    if (bytes % MIB == 0) {
      return bytes / MIB + " MiB";
    }
    return bytes % KIB == 0 ? bytes / KIB + " KiB" : bytes + " B";
  }
}
