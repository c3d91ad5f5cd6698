package dev.dedupscan.internal.archive;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.content.HeaderFields;
import java.nio.ByteBuffer;
import java.util.List;

/** Tells archives by their names and their first bytes. */
public final class Archives {
  /** So many first bytes decide. */
  public static final int HEAD_BYTES = 512;

  private static final List<String> ENDINGS =
      List.of(
          ".tar",
          ".zip",
          ".tgz",
          ".tzst",
          ".txz",
          ".tbz",
          ".tbz2",
          ".tar.gz",
          ".tar.zst",
          ".tar.zstd",
          ".tar.xz",
          ".tar.bz2");

  private static final int CHECKSUM_AT = 148;
  private static final int CHECKSUM_BYTES = 8;

  private Archives() {}

  public static boolean hasArchiveName(String name) {
    for (String ending : ENDINGS) {
      if (name.regionMatches(true, name.length() - ending.length(), ending, 0, ending.length())) {
        return true;
      }
    }
    return false;
  }

  public static boolean isZip(ByteBuffer head) {
    return head.limit() >= 4 && HeaderFields.has(head, 0, "PK\3\4");
  }

  /** Old headers and volume labels have no signature, but every header has a checksum. */
  public static boolean isTar(ByteBuffer head) {
    if (head.limit() < HEAD_BYTES) {
      return false;
    }
    int sum = ' ' * CHECKSUM_BYTES;
    for (int at = 0; at < HEAD_BYTES; at++) {
      sum +=
          at >= CHECKSUM_AT && at < CHECKSUM_AT + CHECKSUM_BYTES
              ? 0
              : Byte.toUnsignedInt(head.get(at));
    }
    Integer stated = Ints.tryParse(HeaderFields.text(head, CHECKSUM_AT, CHECKSUM_BYTES).trim(), 8);
    return HeaderFields.has(head, 257, "ustar\0")
        || HeaderFields.has(head, 257, "ustar  \0")
        || stated != null && stated == sum;
  }
}
