package dev.dedupscan.internal.source.content;

import dev.dedupscan.internal.core.util.Sizes;
import java.nio.ByteBuffer;

/** Tests for zeros and writes them. */
public final class Zeros {
  private static final byte[] ZEROS = new byte[16 * Sizes.KIB];

  private Zeros() {}

  public static boolean all(ByteBuffer data, int offset, int length) {
    int at = offset;
    int end = offset + length;
    for (; at <= end - 4 * Long.BYTES; at += 4 * Long.BYTES) {
      if ((data.getLong(at) | data.getLong(at + 8) | data.getLong(at + 16) | data.getLong(at + 24))
          != 0) {
        return false;
      }
    }
    while (at < end && data.get(at) == 0) {
      at++;
    }
    return at == end;
  }

  public static void fill(ByteBuffer buffer, int index, int length) {
    for (int at = index; at < index + length; at += ZEROS.length) {
      buffer.put(at, ZEROS, 0, Math.min(ZEROS.length, index + length - at));
    }
  }
}
