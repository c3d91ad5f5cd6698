package dev.dedupscan.internal.image;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Remembers where data and holes were found, as the search for an end can be long. Thread-safe. */
final class RangeCache {
  private static final int LIMIT = 256;

  private final TreeMap<Long, Stretch> byEnd = new TreeMap<>();
  private volatile Stretch latest = new Stretch(0, 0, true);

  /** A range that is all data or all hole. */
  record Stretch(long start, long end, boolean data) {}

  @Nullable Stretch at(long position) {
    Stretch known = latest;
    if (position >= known.start && position < known.end) {
      return known;
    }
    synchronized (this) {
      Map.Entry<Long, Stretch> entry = byEnd.higherEntry(position);
      if (entry == null || entry.getValue().start > position) {
        return null;
      }
      latest = entry.getValue();
      return entry.getValue();
    }
  }

  synchronized Stretch add(long start, long end, boolean data) {
    if (byEnd.size() == LIMIT) {
      byEnd.pollFirstEntry();
    }
    Stretch stretch = new Stretch(start, end, data);
    byEnd.put(end, stretch);
    latest = stretch;
    return stretch;
  }
}
