package dev.dedupscan.internal.content;

import dev.dedupscan.internal.util.Sizes;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Tests for zeros and writes them, at the speed of the JDK's vectorized array routines. */
public final class Zeros {
  private static final byte[] ZEROS = new byte[16 * Sizes.KIB];

  private Zeros() {}

  public static boolean all(byte[] data, int offset, int length) {
    for (int at = offset; at < offset + length; at += ZEROS.length) {
      int step = Math.min(ZEROS.length, offset + length - at);
      if (!Arrays.equals(data, at, at + step, ZEROS, 0, step)) {
        return false;
      }
    }
    return true;
  }

  public static void fill(ByteBuffer buffer, int index, int length) {
    for (int at = index; at < index + length; at += ZEROS.length) {
      buffer.put(at, ZEROS, 0, Math.min(ZEROS.length, index + length - at));
    }
  }
}
