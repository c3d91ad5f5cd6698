package dev.dedupscan.internal.core.index;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Where one sorted run lies in its file.
 *
 * @param checksum that of its last frame, which vouches for all before it
 */
public record SortedRun(long offset, long bytes, long entries, int checksum)
    implements Serializable {
  public long end() {
    return offset + bytes;
  }

  /** The same runs, placed one after another from {@code start} on. */
  public static List<SortedRun> endToEnd(long start, List<SortedRun> runs) {
    List<SortedRun> placed = new ArrayList<>();
    long offset = start;
    for (SortedRun run : runs) {
      placed.add(new SortedRun(offset, run.bytes, run.entries, run.checksum));
      offset += run.bytes;
    }
    return placed;
  }
}
