package dev.dedupscan.internal.figures.targets;

import java.util.List;
import java.util.Locale;

/**
 * A parameter that a model takes.
 *
 * @param allowed its values in words, for listings and error messages
 * @param aliases other names that people know it by
 */
record ParameterKey(String name, String allowed, List<String> aliases) {
  ParameterKey(String name, String allowed, String... aliases) {
    this(name, allowed, List.of(aliases));
  }

  boolean matches(String typed) {
    return same(name, typed) || aliases.stream().anyMatch(alias -> same(alias, typed));
  }

  /** Names are equal whatever their case, and however their words are joined. */
  static boolean same(String one, String other) {
    return squeeze(one).equals(squeeze(other));
  }

  private static String squeeze(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_\\h\\v]", "");
  }
}
