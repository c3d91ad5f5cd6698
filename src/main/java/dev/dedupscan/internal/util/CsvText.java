package dev.dedupscan.internal.util;

import java.util.regex.Pattern;

/** Keeps users' text from becoming a formula in a spreadsheet. */
public final class CsvText {
  /** Where a formula could begin. Many locales' spreadsheets also start a cell at a semicolon. */
  private static final Pattern FORMULA =
      Pattern.compile("(?:^|(?<=;))(?=[\\h\"]*[-=+@\\uff0d\\uff1d\\uff0b\\uff20])");

  private CsvText() {}

  public static String inert(String text) {
    return FORMULA.matcher(PlainText.of(text)).replaceAll("'");
  }
}
