package dev.dedupscan.internal.core.index;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Where one sorted run lies in its file.
 *
 * @param checksum that of its last frame, which vouches for all before it
 */
public record Run(long offset, long bytes, long entries, int checksum) implements Serializable {
  public long end() {
    return offset + bytes;
  }

  /** The same runs, placed one after another from {@code start} on. */
  public static List<Run> endToEnd(long start, List<Run> runs) {
    List<Run> placed = new ArrayList<>();
    long offset = start;
    for (Run run : runs) {
      placed.add(new Run(offset, run.bytes, run.entries, run.checksum));
      offset += run.bytes;
    }
    return placed;
  }
}
