package dev.dedupscan.internal.source.filesystem;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Failures;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * The free space of one file system, whose whole map has been checked. It keeps none of the map, so
 * its memory does not grow with the file system. Immutable.
 *
 * <p>One fault condemns the map of a clean file system. That of a mounted one is written piece by
 * piece, so a group that does not add up only counts as used.
 */
public final class FreeSpace {
  private static final int UNSETTLED_LIMIT = 1000;

  private final AllocationMap map;

  /** The ends of the groups that did not add up. */
  private final Set<Long> unsettled = new HashSet<>();

  private final long freeBytes;

  /** Throws if the map is damaged, unreadable or of another kind, and soon after a stop. */
  public FreeSpace(String type, Content bytes, BooleanSupplier stopped) throws IOException {
    map =
        switch (type) {
          case "xfs" -> new XfsMap(bytes);
          case "ntfs" -> new NtfsMap(bytes);
          case "swap" -> SwapMap.read(bytes);
          default -> new ExtMap(new ExtSuperblock(bytes));
        };
    long free = 0;
    long groups = 0;
    for (long start = 0; start < map.size(); start = map.groupEnd(start), groups++) {
      Failures.throwIfStopped(stopped.getAsBoolean());
      try {
        free += map.countFree(bytes, start);
      } catch (Content.DamageException e) {
        if (map.isClean() || unsettled.size() == UNSETTLED_LIMIT) {
          throw e;
        }
        unsettled.add(map.groupEnd(start));
      }
    }
    check(unsettled.size() < groups, "no part of its free-space map adds up");
    freeBytes = free;
  }

  public long size() {
    return map.size();
  }

  public long freeBytes() {
    return freeBytes;
  }

  public boolean isApproximate() {
    return !map.isClean();
  }

  /** Reads the part of the map around an offset, which may lie past the file system's end. */
  public Window window(Content bytes, long offset) throws IOException {
    if (offset >= map.size()) {
      return Window.OfExtents.inUse(map.size(), Long.MAX_VALUE);
    }
    return unsettled.contains(map.groupEnd(offset)) ? inUseFrom(offset) : map.window(bytes, offset);
  }

  /** What stands in for a part of the map that can no longer be read. */
  public Window inUseFrom(long offset) {
    return Window.OfExtents.inUse(offset, map.groupEnd(offset));
  }
}
