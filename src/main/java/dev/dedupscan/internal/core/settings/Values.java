package dev.dedupscan.internal.core.settings;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads option values as people type them. */
public final class Values {
  /** Separates the items of a list. */
  public static final String LIST = "\\s*[,;]\\s*";

  private static final int MAX_DIGITS = 9;

  private Values() {}

  /** A size, which may be followed by "/s". */
  public static long rate(String typed) {
    return Sizes.parse(typed.replaceFirst("(?i)\\s*/\\s*s(ec(ond)?)?\\s*$", ""));
  }

  /** A whole number, which may be written as "1/N" where it is a sampling rate. */
  public static long oneIn(String typed) {
    return count(typed.replaceFirst("^\\s*1\\s*/", ""));
  }

  public static int count(String typed) {
    require(
        typed.strip().matches("\\d{1," + MAX_DIGITS + "}"),
        "'%s' is not a whole number of up to nine digits",
        typed);
    return Integer.parseInt(typed.strip());
  }

  /** Seconds, or amounts with units such as {@code 90m}, {@code 1.5 hours} or {@code 1h30m}. */
  public static Duration duration(String typed) {
    String text = typed.strip().toLowerCase(Locale.ROOT);
    Matcher part =
        Pattern.compile(
                "(\\d{1,9}(?:\\.\\d{1,9})?)\\s*(ms|d(?:ays?)?|h(?:(?:ou)?rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\\s*")
            .matcher(text.matches("[\\d.]+") ? text + "s" : text);
    double millis = 0;
    do {
      require(
          part.lookingAt(),
          "'%s' is not a length of time; write it as 45s, 90m, 6h or 1h30m",
          typed);
      millis += Double.parseDouble(part.group(1)) * unitMillis(part.group(2));
      part.region(part.end(), part.regionEnd());
    } while (part.regionStart() < part.regionEnd());
    return Duration.ofMillis(Math.round(millis));
  }

  private static long unitMillis(String unit) {
    return switch (unit.charAt(0)) {
      case 'd' -> 86_400_000;
      case 'h' -> 3_600_000;
      case 'm' -> unit.equals("ms") ? 1 : 60_000;
      default -> 1000;
    };
  }

  public static <E extends Enum<E>> E choice(String typed, E[] choices) {
    List<String> names = new ArrayList<>();
    for (E choice : choices) {
      if (choice.name().replace("_", "").equalsIgnoreCase(typed.strip().replaceAll("[-_ ]", ""))) {
        return choice;
      }
      names.add(choice.name().toLowerCase(Locale.ROOT).replace('_', '-'));
    }
    throw new InvalidSettingException("'%s' is not one of %s", typed, String.join(", ", names));
  }

  /** The converted value, or {@code absent}. A refusal names the option. */
  public static <T> T read(
      String option, @Nullable String typed, Function<String, T> convert, T absent) {
    List<T> value = new ArrayList<>(List.of(absent));
    apply(option, typed, text -> value.set(0, convert.apply(text)));
    return value.get(0);
  }

  /**
   * Applies an option to a value of the {@code report} package, which refuses with a plain
   * IllegalArgumentException.
   */
  public static <T> T change(
      String option, @Nullable String typed, T value, BiFunction<T, String, T> with) {
    try {
      return typed == null ? value : with.apply(value, typed);
    } catch (IllegalArgumentException e) {
      throw new InvalidSettingException(e, "%s: %s", option, e.getMessage());
    }
  }

  public static int blockSize(String typed) {
    return Cut.checkBlockSize(Sizes.parse(typed));
  }

  /** Passes on an option's value if it was given, and names the option if the value is refused. */
  public static void apply(String option, @Nullable String typed, Consumer<String> use) {
    try {
      if (typed != null) {
        use.accept(typed);
      }
    } catch (InvalidSettingException e) {
      throw new InvalidSettingException(e, "%s: %s", option, e.getMessage());
    }
  }

  public static int threads(@Nullable String typed) {
    return read("--threads", typed, Values::count, Budget.defaultThreads());
  }
}
