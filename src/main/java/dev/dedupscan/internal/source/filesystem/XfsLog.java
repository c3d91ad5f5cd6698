package dev.dedupscan.internal.source.filesystem;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The internal log of XFS, a ring of 512-byte sectors. Each is stamped with the number of the lap
 * in which it was written, so the newest one lies where that number drops.
 */
record XfsLog(Content bytes, long offset, long sectors) {
  private static final int SECTOR = 512;
  private static final int RECORD_MAGIC = 0xFEEDBABE;
  private static final int UNMOUNT = 0x20;

  /** A record has one header sector for so many bytes of its buffer. */
  private static final int BYTES_PER_HEADER = 32 * Sizes.KIB;

  /** The largest record, with its headers. */
  private static final int RECORD_SECTORS = 520;

  /** Whether the last thing written is the record of an unmount. */
  boolean endsInUnmount() throws IOException {
    int newestLap = lap(0);
    long head = sectors;
    for (long newer = 0; head - newer > 1; ) {
      long middle = newer + head >>> 1;
      if (lap(middle) == newestLap) {
        newer = middle;
      } else {
        head = middle;
      }
    }
    for (int back = 1; back <= RECORD_SECTORS; back++) {
      ByteBuffer header = sector(head - back);
      if (header.getInt(0) == RECORD_MAGIC) {
        boolean severalHeaders = header.getInt(8) == 2 && header.getInt(320) > BYTES_PER_HEADER;
        long headers = severalHeaders ? Sizes.ceilDiv(header.getInt(320), BYTES_PER_HEADER) : 1;
        return header.getInt(40) == 1
            && headers + Sizes.ceilDiv(header.getInt(12), SECTOR) == back
            && (sector(head - back + headers).get(9) & UNMOUNT) != 0;
      }
    }
    return false;
  }

  private int lap(long number) throws IOException {
    ByteBuffer sector = sector(number);
    return sector.getInt(sector.getInt(0) == RECORD_MAGIC ? 4 : 0);
  }

  private ByteBuffer sector(long number) throws IOException {
    return Structures.read(bytes, offset + Math.floorMod(number, sectors) * SECTOR, SECTOR)
        .order(ByteOrder.BIG_ENDIAN);
  }
}
