package dev.dedupscan.internal.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts an option that may be absent. */
final class OptionValue {
  private OptionValue() {}

  /** The converted value, or {@code absent}. A refusal names the option. */
  static <T extends @Nullable Object> T read(
      String option, @Nullable String typed, Function<String, T> convert, T absent) {
    List<T> value = new ArrayList<>();
    Values.apply(option, typed, text -> value.add(convert.apply(text)));
    return value.isEmpty() ? absent : value.get(0);
  }
}
