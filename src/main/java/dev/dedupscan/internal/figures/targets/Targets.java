package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.report.TargetResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;

/** Finds storage targets by what users type. */
public final class Targets {
  private Targets() {}

  /**
   * Reads {@code NAME[:key=value,...]}, where the name is built in or is a definition file.
   *
   * @throws InvalidSettingException with a message for the user
   */
  public static Target parse(String typed) {
    String builtIn = TargetDefinition.builtInName(typed.split(":", 2)[0]);
    int end = endOfName(typed);
    TargetDefinition definition =
        builtIn != null
            ? TargetDefinition.builtIn(builtIn)
            : TargetDefinition.read(Path.of(typed.substring(0, end).strip()));
    String overrides = typed.substring(Math.min(end + 1, typed.length()));
    return definition.with(Assignment.parseList(overrides, "target '" + typed + "'")).target(typed);
  }

  /** Where the name of the built-in target or the file ends, and any settings begin. */
  static int endOfName(String typed) {
    String first = typed.split(":", 2)[0];
    return TargetDefinition.builtInName(first) != null ? first.length() : endOfFileName(typed);
  }

  /** The built-in targets, in the order in which to list them. */
  public static List<Description> builtIn() {
    return TargetDefinition.BUILT_IN.stream()
        .map(name -> TargetDefinition.builtIn(name).describe(name))
        .toList();
  }

  /** A path may hold colons too, so the longest start that names a file wins. */
  private static int endOfFileName(String typed) {
    for (int end = typed.length(); end > 0; end = typed.lastIndexOf(':', end - 1)) {
      if (isFile(typed.substring(0, end).strip())) {
        return end;
      }
    }
    throw new InvalidSettingException(
        "target '%s' names neither a built-in target nor a file; write NAME or"
            + " NAME:key=value,... with the path of a definition file or one of %s",
        typed, String.join(", ", TargetDefinition.BUILT_IN));
  }

  private static boolean isFile(String name) {
    try {
      Path path = Path.of(name);
      return Files.exists(path) && !Files.isDirectory(path);
    } catch (InvalidPathException e) {
      return false;
    }
  }

  /**
   * A built-in target, for listing.
   *
   * @param summary one line on what it models
   * @param trust how far it has been checked with its default parameters
   */
  public record Description(
      String name, String summary, TargetResult.Trust trust, List<Parameter> parameters) {

    /**
     * Something that the user can set.
     *
     * @param defaultValue empty if it is unset by default
     * @param allowed the values that it takes, in words
     */
    public record Parameter(String name, String defaultValue, String allowed) {}
  }
}
