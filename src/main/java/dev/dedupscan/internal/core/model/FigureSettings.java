package dev.dedupscan.internal.core.model;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The settings that decided a scan's figures, by name and as text. One that is absent is not known,
 * and differs from nothing.
 */
public record FigureSettings(Map<String, String> values) implements Serializable {
  /** The name under which a checkpoint keeps its cuts. */
  public static final String CUTS = "--target needing";

  /** A saved scan has this if {@code --images} was given, and so held for every target. */
  public static final String IMAGES_FOR_ALL = "--images for all targets";

  private static final int SHOWN_CHARACTERS = 120;

  /** One setting in which two scans differ, with the part of each value that shows it. */
  public record Mismatch(String name, String one, String other) {}

  /** The name under which a scan keeps the parameters of a target. */
  public static String nameOfTarget(String target) {
    return "target " + target;
  }

  public FigureSettings with(String name, Object value) {
    Map<String, String> more = new LinkedHashMap<>(values);
    more.put(name, value.toString());
    return new FigureSettings(more);
  }

  public List<Mismatch> compare(FigureSettings other) {
    List<Mismatch> mismatches = new ArrayList<>();
    values.forEach(
        (name, one) -> {
          String theirs = other.values.getOrDefault(name, one);
          if (!one.equals(theirs)) {
            mismatches.add(new Mismatch(name, abridge(one, theirs), abridge(theirs, one)));
          }
        });
    return mismatches;
  }

  /** The part of a long value, such as a list of paths, in which it first differs from another. */
  private static String abridge(String value, String other) {
    int from = Math.max(0, Strings.commonPrefix(value, other).length() - SHOWN_CHARACTERS / 2);
    return (from == 0 ? "" : "...")
        + Ascii.truncate(value.substring(from), SHOWN_CHARACTERS, "...");
  }
}
