package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.util.InvalidSettingException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * One key and value, as the user wrote them.
 *
 * @param place where that was, to open an error message
 */
record Assignment(String key, String value, String place) {
  private static final Pattern SEPARATOR = Pattern.compile("[,;]|\\s(?=[a-zA-Z][\\w-]*+\\s*+=)");

  /**
   * Reads {@code key=value,...}. A bare key means "on", and a bare number continues a list, as does
   * a codec after Borg's "auto".
   */
  static List<Assignment> parseList(String text, String place) {
    List<Assignment> settings = new ArrayList<>();
    for (String item : SEPARATOR.split(text.replaceAll("\\h", " "), -1)) {
      String[] parts = item.split("=", 2);
      String key = parts[0].strip();
      if (parts.length == 2) {
        settings.add(new Assignment(key, parts[1].strip(), place));
      } else if (!settings.isEmpty()
          && !key.isEmpty()
          && (Character.isDigit(key.charAt(0))
              || settings.get(settings.size() - 1).value.equalsIgnoreCase("auto")
                  && key.matches("(?i)lz4|zstd|zlib|lzma"))) {
        Assignment last = settings.remove(settings.size() - 1);
        settings.add(new Assignment(last.key, last.value + "," + key, place));
      } else if (!key.isEmpty()) {
        settings.add(new Assignment(key, "on", place));
      }
    }
    return settings;
  }

  InvalidSettingException wrong(String remedy) {
    return new InvalidSettingException("%s: %s cannot be '%s'; %s", place, key, value, remedy);
  }
}
