package dev.dedupscan.internal.generate;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.util.InvalidSettingException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads ratios and shares as people type them. */
public final class Ratios {
  /** A decimal comma is taken unless three digits follow, when it might group thousands. */
  private static final String NUMBER = "(\\d{1,15}(?:\\.\\d*|,(?!\\d{3}(?!\\d))\\d+)?|\\.\\d+)";

  private static final Pattern RATIO =
      Pattern.compile("(?i)\\h*" + NUMBER + "\\h*(?:[x\\u00d7]|(?::|/|to)\\h*" + NUMBER + ")?\\s*");
  private static final Pattern SHARE = Pattern.compile("\\h*" + NUMBER + "\\h*(%)?\\s*");

  private Ratios() {}

  /** Reads {@code 2}, {@code 2.5}, {@code 2.5x} or {@code 5:2}. */
  public static double ratio(String typed) {
    Matcher match = RATIO.matcher(typed);
    double ratio =
        !match.matches()
            ? Double.NaN
            : number(match.group(1)) / (match.group(2) == null ? 1 : number(match.group(2)));
    require(
        Double.isFinite(ratio) && ratio >= 1,
        "'%s' is not a ratio of 1 or more; write size before over size after, as 2, 2.5x or 2:1",
        typed);
    return ratio;
  }

  /** Reads {@code 25%}, {@code 25} or {@code 0.25} as a quarter. */
  public static double share(String typed) {
    Matcher match = SHARE.matcher(typed);
    require(
        match.matches() && number(match.group(1)) <= 100,
        "'%s' is not a share from 0% to 100%; write it as 25% or 0.25",
        typed);
    double number = number(match.group(1));
    if (number == 1 && match.group(2) == null) {
      throw new InvalidSettingException("'%s' is ambiguous; write 1% or 100%", typed);
    }
    return match.group(2) != null || number > 1 ? number / 100 : number;
  }

  private static double number(String digits) {
    return Double.parseDouble(digits.replace(',', '.'));
  }

  /** A ratio to four digits, such as {@code 2.5:1}. */
  public static String format(double ratio) {
    return new BigDecimal(ratio, new MathContext(4)).stripTrailingZeros().toPlainString() + ":1";
  }
}
