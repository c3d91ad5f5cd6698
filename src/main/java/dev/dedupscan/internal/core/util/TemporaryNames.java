package dev.dedupscan.internal.core.util;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The names of dedupscan's temporary files, by which every scan knows to leave them out. */
public final class TemporaryNames {
  public static final String SPILL_PREFIX = "dedupscan-spill-";

  private static final long TIME_TO_LOCK_MILLIS = 10_000;
  private static final String FILE_PREFIX = ".dedupscan-";
  private static final String FILE_SUFFIX = ".tmp";

  private static final Pattern SPILL_DIRECTORY = Pattern.compile(SPILL_PREFIX + "\\d+-\\d+-\\d+");
  private static final Pattern FILE = Pattern.compile("\\.dedupscan-[0-9a-f-]{10,}\\.tmp");
  private static final Pattern RUN = Pattern.compile("\\d+\\.run");

  private TemporaryNames() {}

  /** The checkpoint's own directory, inside the one that the user named. */
  public static Path checkpointIn(Path named) {
    return named.resolve("dedupscan-checkpoint");
  }

  /**
   * The name of a temporary file. {@code unique} has at least ten hexadecimal digits or hyphens.
   */
  public static String file(String unique) {
    return FILE_PREFIX + unique + FILE_SUFFIX;
  }

  /** Whether whoever made it has had time to lock it, and so must be dead if they have not. */
  public static boolean isOld(Path file) throws IOException {
    return System.currentTimeMillis() - Files.getLastModifiedTime(file).toMillis()
        > TIME_TO_LOCK_MILLIS;
  }

  /**
   * Whether dedupscan made this name. What a user has merely named alike is never skipped or
   * removed.
   */
  public static boolean matches(String name, boolean directory) {
    return name.startsWith(directory ? SPILL_PREFIX : FILE_PREFIX)
        && (directory ? SPILL_DIRECTORY : FILE).matcher(name).matches();
  }

  /** Whether it is the name of a file of runs, in a spill directory or a checkpoint. */
  public static boolean isRun(String name) {
    return RUN.matcher(name).matches();
  }
}
