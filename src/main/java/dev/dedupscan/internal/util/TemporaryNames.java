package dev.dedupscan.internal.util;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The names of dedupscan's temporary files, by which every scan knows to leave them out. */
public final class TemporaryNames {
  public static final String SPILL_PREFIX = "dedupscan-spill-";

  private static final long TIME_TO_LOCK_MILLIS = 10_000;
  private static final String FILE_PREFIX = ".dedupscan-";
  private static final String FILE_SUFFIX = ".tmp";

  /** A glob for all names that {@link #file} gives. */
  public static final String FILE_GLOB = FILE_PREFIX + "*" + FILE_SUFFIX;

  private TemporaryNames() {}

  /** The checkpoint's own directory, inside the one that the user named. */
  public static Path checkpointIn(Path named) {
    return named.resolve("dedupscan-checkpoint");
  }

  public static String file(String unique) {
    return FILE_PREFIX + unique + FILE_SUFFIX;
  }

  /** Whether whoever made it has had time to lock it, and so must be dead if they have not. */
  public static boolean isOld(Path file) throws IOException {
    return System.currentTimeMillis() - Files.getLastModifiedTime(file).toMillis()
        > TIME_TO_LOCK_MILLIS;
  }

  public static boolean matches(String name, boolean directory) {
    return directory
        ? name.startsWith(SPILL_PREFIX)
        : name.startsWith(FILE_PREFIX) && name.endsWith(FILE_SUFFIX);
  }
}
