package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.os.PathNames;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/** What counts as one volume. */
public enum VolumeMode {
  NONE,
  ARGUMENTS,
  /** The entries at {@link WalkOptions#volumeDepth}, and the files above them. */
  CHILDREN,
  FILES,
  TYPES,
  AGE;

  /** A longer ending is part of a name, as in a mail folder, and would make a volume of each. */
  private static final int LONGEST_EXTENSION = 16;

  /** Whether a volume gathers files from anywhere, by {@link #groupOf}. */
  public boolean isGroup() {
    return this == TYPES || this == AGE;
  }

  /**
   * The volume of a file by its type or age.
   *
   * @param modifiedMillis empty for a device or stream
   * @param startedMillis when the scan first began, so that no file ages between its runs
   */
  public String groupOf(String path, OptionalLong modifiedMillis, long startedMillis) {
    if (this == TYPES) {
      return typeOf(path);
    }
    return modifiedMillis.isEmpty()
        ? "no date"
        : ageOf(TimeUnit.MILLISECONDS.toDays(startedMillis - modifiedMillis.getAsLong()));
  }

  private static String typeOf(String path) {
    int name = Math.max(path.lastIndexOf('/'), path.lastIndexOf(PathNames.SEPARATOR)) + 1;
    int dot = path.lastIndexOf('.');
    int length = path.length() - dot - 1;
    return dot > name && length > 0 && length <= LONGEST_EXTENSION
        ? path.substring(dot + 1).toLowerCase(Locale.ROOT)
        : "no extension";
  }

  private static String ageOf(long days) {
    if (days < 90) {
      return days < 30 ? "under 30 days" : "30 to 90 days";
    }
    return days < 365 ? "90 days to 1 year" : days < 3 * 365 ? "1 to 3 years" : "over 3 years";
  }
}
