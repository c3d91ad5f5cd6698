package dev.dedupscan.internal.targets;

import dev.dedupscan.report.TargetResult;
import java.util.List;

/**
 * A built-in target, for listing.
 *
 * @param summary one line on what it models
 * @param trust how far it has been checked with its default parameters
 */
public record TargetDescription(
    String name, String summary, TargetResult.Trust trust, List<Parameter> parameters) {
  public TargetDescription {
    parameters = List.copyOf(parameters);
  }

  /**
   * Something that the user can set.
   *
   * @param defaultValue empty if it is unset by default
   * @param allowed the values that it takes, in words
   */
  public record Parameter(String name, String defaultValue, String allowed) {}
}
