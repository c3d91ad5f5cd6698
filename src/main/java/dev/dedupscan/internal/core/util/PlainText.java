package dev.dedupscan.internal.core.util;

import java.util.HexFormat;
import java.util.regex.Pattern;

/** Makes text that users control, such as file names, safe to show on one line. */
public final class PlainText {
  private static final int ZERO_WIDTH_NON_JOINER = 0x200c;
  private static final int ZERO_WIDTH_JOINER = 0x200d;

  /** Where a formula could begin. Many locales' spreadsheets also start a cell at a semicolon. */
  private static final Pattern FORMULA =
      Pattern.compile("(?:^|(?<=;))(?=[\\h\"]*[-=+@\\uff0d\\uff1d\\uff0b\\uff20])");

  private PlainText() {}

  /** As {@link #of}, and with a quote before whatever a spreadsheet would take for a formula. */
  public static String forCsv(String text) {
    return FORMULA.matcher(of(text)).replaceAll("'");
  }

  /**
   * The text with a visible escape for each character that a terminal would obey, hide or choke on.
   * Backslashes stay as they are, so Windows paths read well and a second pass changes nothing.
   */
  public static String of(String text) {
    StringBuilder plain = new StringBuilder(text.length());
    for (int at = 0; at < text.length(); ) {
      int c = text.codePointAt(at);
      at += Character.charCount(c);
      plain.append(isSafe(c) ? Character.toString(c) : escape(c));
    }
    return plain.toString();
  }

  private static boolean isSafe(int c) {
    return switch (Character.getType(c)) {
      case Character.CONTROL,
          Character.SURROGATE,
          Character.LINE_SEPARATOR,
          Character.PARAGRAPH_SEPARATOR ->
          false;
      // Persian, the Indic scripts and emoji are spelled with the joiners.
      case Character.FORMAT -> c == ZERO_WIDTH_NON_JOINER || c == ZERO_WIDTH_JOINER;
      default -> true;
    };
  }

  private static String escape(int c) {
    HexFormat hex = HexFormat.of();
    return switch (c) {
      case '\n' -> "\\n";
      case '\r' -> "\\r";
      case '\t' -> "\\t";
      default ->
          c < 0x80
              ? "\\x" + hex.toHexDigits(c, 2)
              : c <= 0xffff ? "\\u" + hex.toHexDigits(c, 4) : "\\U" + hex.toHexDigits(c, 8);
    };
  }

  /** One word of a command that a user may paste into a shell. */
  public static String forShell(String word) {
    return word.matches("[\\w:=,./+-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
