package dev.dedupscan.internal.source.image;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Remembers where data and holes were found, as the search for an end can be long. Thread-safe. */
final class RangeCache {
  private static final int LIMIT = 256;

  @GuardedBy("this")
  private final TreeMap<Long, Range> byEnd = new TreeMap<>();

  private volatile Range latest = new Range(0, 0, true);

  /** A range that is all data or all hole. */
  record Range(long start, long end, boolean data) {}

  @Nullable Range at(long position) {
    Range known = latest;
    if (position >= known.start && position < known.end) {
      return known;
    }
    synchronized (this) {
      Map.Entry<Long, Range> entry = byEnd.higherEntry(position);
      if (entry == null || entry.getValue().start > position) {
        return null;
      }
      latest = entry.getValue();
      return entry.getValue();
    }
  }

  synchronized Range add(long start, long end, boolean data) {
    if (byEnd.size() == LIMIT) {
      byEnd.pollFirstEntry();
    }
    Range range = new Range(start, end, data);
    byEnd.put(end, range);
    latest = range;
    return range;
  }
}
