package dev.dedupscan.internal.source.content;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Failures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.Checksum;

/** Reads and checks the structures that lie on a disk, none of which can be trusted. */
public final class Structures {
  private Structures() {}

  /** Reads a structure whose length the caller has capped. The buffer is little-endian. */
  public static ByteBuffer read(Content content, long offset, int length) throws IOException {
    check(offset >= 0 && offset <= content.size() - length, "a structure lies past its end");
    ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    while (bytes.hasRemaining()) {
      check(content.read(bytes, offset + bytes.position()) >= 0, "it is cut short");
    }
    return bytes.flip();
  }

  /** Throws, with the given reason, unless what was read is {@code sound}. */
  public static void check(boolean sound, String otherwise) throws Content.DamageException {
    if (!sound) {
      throw new Content.DamageException(otherwise);
    }
  }

  /** Why a structure cannot be used, as a clause about what holds it. */
  public static String reason(IOException fault) {
    String cause = Failures.reason(fault);
    return fault instanceof Content.DamageException ? cause : "it cannot be read: " + cause;
  }

  public static long unsignedInt(ByteBuffer structure, int at) {
    return Integer.toUnsignedLong(structure.getInt(at));
  }

  /** The usual checksum of a structure in which the checksum's own four bytes count as zeros. */
  public static int crcWithout(Checksum crc, ByteBuffer structure, int checksumAt) {
    crc.update(structure.slice(0, checksumAt));
    crc.update(new byte[Integer.BYTES]);
    int rest = checksumAt + Integer.BYTES;
    crc.update(structure.slice(rest, structure.limit() - rest));
    return (int) crc.getValue();
  }

  /**
   * A CRC of at least four bytes as Linux computes it: from a seed, and not inverted at the end.
   * The JDK always starts from all ones, but a seed has the same effect as changing the first word.
   */
  public static int seededCrc(Checksum crc, int seed, ByteBuffer bytes) {
    ByteBuffer first = ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    first.put(0, bytes, 0, Integer.BYTES);
    crc.update(first.putInt(0, first.getInt(0) ^ ~seed));
    crc.update(bytes.slice(Integer.BYTES, bytes.limit() - Integer.BYTES));
    return ~(int) crc.getValue();
  }
}
