package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import java.io.Serializable;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What a file must have to be a base or extent of the images that were probed so far: one of the
 * names that they refer to, or the inode number of a file that they lead to. Thread-safe.
 */
public final class WantedParts implements Serializable {
  /** The most names that are looked for. */
  private static final int LIMIT = 1_000_000;

  private final Set<String> names = ConcurrentHashMap.newKeySet();
  private final Set<Long> inodes = ConcurrentHashMap.newKeySet();

  void add(String key) {
    if (names.size() < LIMIT) {
      names.add(key);
    }
  }

  void add(ImageFile part) {
    add(ParentSearch.keyOf(part.path()));
    if (part.info().links() > 1 && inodes.size() < LIMIT) {
      inodes.add(part.key().inode());
    }
  }

  public boolean mayInclude(Location file, FileInfo info) {
    FileInfo.Identity identity = info.identity();
    return names.contains(ParentSearch.keyOf(file))
        || identity != null && inodes.contains(identity.inode());
  }
}
