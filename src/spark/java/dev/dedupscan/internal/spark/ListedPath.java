package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.source.walk.VolumeMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A file or directory, and the way by which the listing reached it.
 *
 * @param root the number of its argument
 * @param below the names between that argument and it, joined by slashes
 */
record ListedPath(int root, String below, FileEntry entry) {
  /** The volume that it belongs to, or starts if it is a directory; null if there is none. */
  @Nullable Volume volume(VolumeMode mode) {
    int slash = below.indexOf('/');
    return switch (mode) {
      case NONE, TYPES, AGE -> null;
      case ARGUMENTS -> new Volume(root, "");
      case CHILDREN ->
          entry.isDirectory() && below.isEmpty()
              ? null
              : new Volume(root, slash < 0 ? below : below.substring(0, slash));
      case FILES -> entry.isDirectory() ? null : new Volume(root, below);
    };
  }

  /** A volume, by its argument and the names below that. */
  record Volume(int root, String below) {
    String name(List<ScanArgument> roots) {
      return roots.get(root).name(below);
    }
  }
}
