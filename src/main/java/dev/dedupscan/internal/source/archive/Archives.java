package dev.dedupscan.internal.source.archive;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.source.content.HeaderFields;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/** Tells archives by their names and their first bytes. */
public final class Archives {
  /** So many first bytes decide. */
  public static final int HEAD_BYTES = 512;

  private static final List<String> ENDINGS =
      List.of(
          ".tar",
          ".zip",
          ".ova",
          ".tgz",
          ".tzst",
          ".txz",
          ".tbz",
          ".tbz2",
          ".tar.gz",
          ".tar.zst",
          ".tar.zstd",
          ".tar.xz",
          ".tpxz",
          ".tar.bz2");

  static final String CUT_OFF = "the archive is cut off";

  private static final int CHECKSUM_AT = 148;
  private static final int CHECKSUM_BYTES = 8;

  private Archives() {}

  public static boolean hasArchiveName(String name) {
    return PathNames.endsInAny(name, ENDINGS);
  }

  public static boolean isZip(ByteBuffer head) {
    return startOfZip(head) >= 0;
  }

  /**
   * Where the first member starts, or -1. A zip that was to be split, and needed only one part, has
   * a mark before it.
   */
  static int startOfZip(ByteBuffer head) {
    if (head.limit() >= 8 && HeaderFields.has(head, 0, "PK00PK\3\4")) {
      return 4;
    }
    return head.limit() >= 4 && HeaderFields.has(head, 0, "PK\3\4") ? 0 : -1;
  }

  /** Whether a zip may follow other bytes in this file, as it does in one that extracts itself. */
  static boolean mayEndInZip(String name, ByteBuffer head) {
    return PathNames.endsInAny(name, List.of(".zip"))
        || head.limit() >= 4
            && Stream.of("MZ", "#!", "\177ELF").anyMatch(start -> HeaderFields.has(head, 0, start));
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
