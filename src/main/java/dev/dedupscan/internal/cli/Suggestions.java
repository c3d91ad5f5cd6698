package dev.dedupscan.internal.cli;

import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** Finds what a mistyped word was meant to be. picocli's own guess compares only first letters. */
final class Suggestions {
  private Suggestions() {}

  static @Nullable String closest(String typed, CommandSpec command) {
    boolean option = typed.startsWith("-");
    String word = typed.split("=", 2)[0].toLowerCase(Locale.ROOT);
    String best = null;
    int fewest = Math.min(3, word.length() / 2) + 1;
    for (String name : option ? command.optionsMap().keySet() : command.subcommands().keySet()) {
      int edits = word.length() > 3 && name.startsWith(word) ? 0 : edits(word, name);
      if (edits < fewest) {
        best = name;
        fewest = edits;
      }
    }
    return best == null && !option && command.subcommands().containsKey("scan")
        ? "dedupscan scan " + typed
        : best;
  }

  private static int edits(String one, String other) {
    int[] row = new int[other.length() + 1];
    Arrays.setAll(row, column -> column);
    for (int i = 0; i < one.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replaced = diagonal + (one.charAt(i) == other.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[other.length()];
  }
}
