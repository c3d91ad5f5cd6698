package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.content.Zeros;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Fills a piece's part of the buffer, stepping over holes and bad sectors. */
final class RangeReader {
  /** The page cache fails a whole page for one bad sector, so finer retries would gain nothing. */
  private static final int SECTOR = SystemFiles.ALIGNMENT;

  private RangeReader() {}

  static void read(OpenInput reading, BufferedRange piece, ByteBuffer buffer) {
    if (piece.allHole || piece.end == piece.start) {
      return;
    }
    Content content = reading.content();
    if (content == null) {
      piece.end = piece.start;
      piece.opensFile = false;
      return;
    }
    if (content.size() < piece.end) {
      endAt(reading, piece, Math.max(piece.start, content.size()));
    }
    for (long offset = piece.start; offset < piece.end; ) {
      long data = offset;
      long hole = piece.end;
      try {
        data = Math.min(piece.end, content.nextData(offset));
        hole =
            data == piece.end
                ? data
                : Math.min(piece.end, Math.max(data + 1, content.nextHole(data)));
      } catch (IOException e) {
        // Reading is right for holes too, and finds out which sectors the fault takes.
      }
      if (data > offset) {
        piece.holes.add(offset, data);
        Zeros.fill(buffer.clear(), index(piece, offset), (int) (data - offset));
      }
      readData(reading, content, piece, buffer, data, hole);
      offset = hole;
    }
  }

  /** Each sector gets two tries at most: with the rest of the range, and alone. */
  private static void readData(
      OpenInput reading,
      Content content,
      BufferedRange piece,
      ByteBuffer buffer,
      long from,
      long to) {
    boolean bySector = false;
    for (long offset = from; offset < Math.min(to, piece.end); ) {
      long until = bySector ? Math.min(to, (offset | SECTOR - 1) + 1) : to;
      // Direct I/O wants whole sectors, and the piece has room for them.
      buffer.limit(index(piece, until == piece.end ? Sizes.roundUp(until, SECTOR) : until));
      buffer.position(index(piece, offset));
      try {
        int read = content.read(buffer, offset);
        if (read < 0) {
          endAt(reading, piece, offset);
        }
        offset += Math.max(0, read);
      } catch (IOException e) {
        if (bySector) {
          piece.unreadable.add(offset, until);
          reading.badSector(offset, e);
          offset = until;
        }
        bySector = true;
      }
    }
  }

  private static void endAt(OpenInput reading, BufferedRange piece, long end) {
    piece.end = end;
    reading.endedEarly();
  }

  private static int index(BufferedRange piece, long offset) {
    return piece.at + (int) (offset - piece.start);
  }
}
