package dev.dedupscan.internal.source.archive;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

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
          ".tar.bz2");

  static final String CUT_OFF = "the archive is cut off";

  private static final int CHECKSUM_AT = 148;
  private static final int CHECKSUM_BYTES = 8;

  private Archives() {}

  public static boolean hasArchiveName(String name) {
    return PathNames.endsInAny(name, ENDINGS);
  }

  public static boolean isZip(ByteBuffer head) {
    return head.limit() >= 4 && HeaderFields.has(head, 0, "PK\3\4");
  }

  /** The name of a format that packs files or compresses them and is never opened, or null. */
  public static @Nullable String unopenedFormatIn(ByteBuffer head) {
    if (head.limit() < 8) {
      return null;
    }
    if (HeaderFields.has(head, 0, "7z\274\257\047\034")
        || HeaderFields.has(head, 0, "Rar!\032\007")) {
      return head.get(0) == '7' ? "7z" : "RAR";
    }
    return HeaderFields.has(head, 0, "\004\042\115\030")
        ? "LZ4"
        : HeaderFields.has(head, 0, "PK\7\010") ? "split zip" : null;
  }

  /**
   * Reads what follows an archive. That checks a compressor's checksum, and lets the writer of a
   * pipe finish.
   */
  static void checkRest(InputStream bytes) throws IOException {
    byte[] rest = new byte[64 * Sizes.KIB];
    for (int count = bytes.read(rest); count >= 0; count = bytes.read(rest)) {
      Structures.check(
          Zeros.all(ByteBuffer.wrap(rest), 0, count),
          "more follows the end of the archive, and is not counted");
    }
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
