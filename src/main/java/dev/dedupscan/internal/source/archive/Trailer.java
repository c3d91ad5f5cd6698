package dev.dedupscan.internal.source.archive;

import com.google.common.io.ByteStreams;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Judges what follows the end of an archive. Reading it also checks a compressor's checksum, and
 * lets the writer of a pipe finish. A short signature or an index does no harm, but another archive
 * would go uncounted.
 */
final class Trailer {
  private static final String MORE_FOLLOWS =
      "more follows the end of the archive, and is not counted";
  private static final int RECORD = Archives.HEAD_BYTES;
  private static final int STRAY_LIMIT = 64 * Sizes.KIB;

  /** The list of members that pixz appends begins with this. */
  private static final String PIXZ_INDEX = "\246\114\062\056\326\024\256\333";

  private Trailer() {}

  /**
   * Reads it all, and returns how many bytes it has besides zeros and padding.
   *
   * @param stale the bytes that its start may repeat, since some archivers pad their last block
   *     with those of the one before
   * @param halfEnded whether it must start with a record of zeros, since so far only one of tar's
   *     two has been read
   */
  static long read(InputStream rest, byte[] stale, boolean halfEnded) throws IOException {
    byte[] record = new byte[RECORD];
    long stray = 0;
    for (long at = 0; ; at += RECORD) {
      int length = rest.readNBytes(record, 0, RECORD);
      ByteBuffer bytes = ByteBuffer.wrap(record, 0, length);
      if (length == 0) {
        return stray;
      }
      if (Zeros.all(bytes, 0, length)
          || at + length <= stale.length
              && Arrays.equals(record, 0, length, stale, (int) at, (int) at + length)) {
        continue;
      }
      if (length >= PIXZ_INDEX.length() && HeaderFields.has(bytes, 0, PIXZ_INDEX)) {
        ByteStreams.exhaust(rest);
        return stray;
      }
      stray += length;
      boolean archive =
          Archives.isTar(bytes) || Archives.isZip(bytes) || Compression.in(bytes) != null;
      Structures.check(!archive && stray <= STRAY_LIMIT && !(halfEnded && at == 0), MORE_FOLLOWS);
    }
  }
}
