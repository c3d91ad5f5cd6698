package dev.dedupscan.internal.source.archive;

import dev.dedupscan.internal.source.content.ContentChannel;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * What the last record of a zip says of its directory. The library stops at the first damaged
 * entry, and says nothing.
 *
 * @param isLastOfSeveral whether the zip is split over several files
 */
record ZipEnd(long entries, long directoryBytes, boolean isLastOfSeveral) {
  private static final int RECORD = 22;
  private static final int LONGEST_COMMENT = 0xFFFF;

  /** The record of zip64 and its locator, which stand right before the usual one. */
  private static final int ZIP64_BYTES = 56 + 20;

  /** Null if the file has no such record. */
  static @Nullable ZipEnd of(ContentChannel file) throws IOException {
    int length = (int) Math.min(file.size(), ZIP64_BYTES + RECORD + LONGEST_COMMENT);
    ByteBuffer tail =
        ByteBuffer.wrap(file.position(file.size() - length).stream().readNBytes(length))
            .order(ByteOrder.LITTLE_ENDIAN);
    for (int at = tail.limit() - RECORD; at >= 0; at--) {
      if (HeaderFields.has(tail, at, "PK\5\6")) {
        int wide = at - ZIP64_BYTES;
        return wide >= 0 && HeaderFields.has(tail, wide, "PK\6\6")
            ? new ZipEnd(
                tail.getLong(wide + 32), tail.getLong(wide + 40), tail.getInt(wide + 16) != 0)
            : new ZipEnd(
                tail.getChar(at + 10),
                Structures.unsignedInt(tail, at + 12),
                tail.getChar(at + 4) != 0);
      }
    }
    return null;
  }

  /** An archiver without zip64 lets the count wrap around. */
  boolean agreesWith(int found) {
    return (char) entries == (char) found;
  }
}
