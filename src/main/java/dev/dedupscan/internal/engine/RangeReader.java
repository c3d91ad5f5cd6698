package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.content.Zeros;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Reads one range into its batch's buffer, stepping over holes and bad sectors. */
final class RangeReader {
  /** The page cache fails a whole page for one bad sector, so finer retries would gain nothing. */
  private static final int SECTOR = SystemFiles.ALIGNMENT;

  private RangeReader() {}

  static void read(OpenInput source, Batch.Range range, ByteBuffer buffer) {
    if (range.allHole || range.end == range.start) {
      return;
    }
    Content content = source.content();
    if (content == null) {
      range.end = range.start;
      range.opensFile = false;
      return;
    }
    if (content.size() < range.end) {
      endAt(source, range, Math.max(range.start, content.size()));
    }
    for (long offset = range.start; offset < range.end; ) {
      long data = offset;
      long hole = range.end;
      try {
        data = Math.min(range.end, content.nextData(offset));
        hole =
            data == range.end
                ? data
                : Math.min(range.end, Math.max(data + 1, content.nextHole(data)));
      } catch (IOException e) {
        // Reading is right for holes too, and finds out which sectors the fault takes.
      }
      if (data > offset) {
        range.holes.add(offset, data);
        Zeros.fill(buffer.clear(), index(range, offset), (int) (data - offset));
      }
      readData(source, content, range, buffer, data, hole);
      offset = hole;
    }
  }

  /** Each sector gets two tries at most: with the rest of the range, and alone. */
  private static void readData(
      OpenInput source, Content content, Batch.Range range, ByteBuffer buffer, long from, long to) {
    boolean bySector = false;
    for (long offset = from; offset < Math.min(to, range.end); ) {
      long until = bySector ? Math.min(to, (offset | SECTOR - 1) + 1) : to;
      // Direct I/O wants whole sectors, and the range has room for them.
      buffer.limit(index(range, until == range.end ? Sizes.roundUp(until, SECTOR) : until));
      buffer.position(index(range, offset));
      try {
        int read = content.read(buffer, offset);
        if (read < 0) {
          endAt(source, range, offset);
        }
        offset += Math.max(0, read);
      } catch (IOException e) {
        if (bySector) {
          range.unreadable.add(offset, until);
          source.readFailed(offset, e);
          offset = until;
        }
        bySector = true;
      }
    }
  }

  private static void endAt(OpenInput source, Batch.Range range, long end) {
    range.end = end;
    source.endedEarly();
  }

  private static int index(Batch.Range range, long offset) {
    return range.at + (int) (offset - range.start);
  }
}
