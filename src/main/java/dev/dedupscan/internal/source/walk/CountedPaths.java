package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.scratch.KeyTable;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.storage.Mount;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Remembers the folders and files that a walk has counted, to recognise them in a {@link
 * SecondView}. Not thread-safe.
 */
final class CountedPaths implements Closeable {
  private static final long BY_PATH = 0;
  private static final long BY_NAME = 1;

  private final KeyTable table;
  private final boolean byName;

  /** {@code byName} is needed for views whose places are not known. */
  CountedPaths(ScratchSpace scratch, boolean byName) {
    table = new KeyTable(scratch);
    this.byName = byName;
  }

  boolean contains(Location real) throws IOException {
    return table.get(PathHash.of(real.bytes()), BY_PATH) != KeyTable.ABSENT;
  }

  void add(Location real, FileInfo info, Mount mount) throws IOException {
    table.put(PathHash.of(real.bytes()), BY_PATH, versionOf(info));
    if (byName && info.type() == FileInfo.Type.FILE) {
      table.put(nameKey(real, info, false), BY_NAME, mount.id() + 1L);
      table.put(nameKey(real, info, true), BY_NAME, mount.id() + 1L);
    }
  }

  /**
   * Returns whether the file of a view has been counted in another place. If not, it is now taken
   * to be.
   */
  boolean addFromView(Location real, FileInfo info, Mount mount, List<Location> places)
      throws IOException {
    Location below = Location.of(mount.point()).relativize(real);
    List<Long> origins = new ArrayList<>();
    for (Location place : places) {
      if (place.isAbsolute()) {
        origins.add(PathHash.of(place.resolve(below).bytes()));
        continue;
      }
      long holder = table.get(nameKey(real, info, below.parent() != null), BY_NAME);
      if (holder != KeyTable.ABSENT && holder != mount.id() + 1L) {
        return true;
      }
    }
    // It is not known in which of an overlay's folders the file lies, so the inode must agree too.
    FileInfo.Identity identity = info.identity();
    long shown =
        mount.isOverlay() && identity != null
            ? SplitMix.of(versionOf(info), identity.inode()) >>> 1
            : versionOf(info);
    for (long origin : origins) {
      long known = table.get(origin, BY_PATH);
      if (known == versionOf(info) || known == shown) {
        return true;
      }
    }
    for (long origin : origins) {
      if (table.get(origin, BY_PATH) == KeyTable.ABSENT) {
        table.put(origin, BY_PATH, shown);
      }
    }
    return false;
  }

  private static long versionOf(FileInfo info) {
    return SplitMix.of(info.size(), info.modifiedNanos()) >>> 1;
  }

  /**
   * A union passes on the time at which an inode last changed, which no copy can keep. Only the top
   * folder of a branch has another name there.
   */
  private static long nameKey(Location real, FileInfo info, boolean withFolder) {
    Location folder = real.parent();
    String name = (withFolder && folder != null ? folder.lastName() + "/" : "") + real.lastName();
    return SplitMix.of(SplitMix.of(SplitMix.of(name), versionOf(info)), info.changedNanos());
  }

  @Override
  public void close() throws IOException {
    table.close();
  }
}
