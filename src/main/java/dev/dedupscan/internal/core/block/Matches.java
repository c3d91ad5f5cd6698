package dev.dedupscan.internal.core.block;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads words from a block and compares its bytes, for the encoders that only count. */
final class Matches {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Matches() {}

  static int intAt(byte[] data, int at) {
    return (int) INTS.get(data, at);
  }

  static long longAt(byte[] data, int at) {
    return (long) LONGS.get(data, at);
  }

  /** How many bytes agree at two places, of which the later must stay below {@code limit}. */
  static int length(byte[] data, int later, int earlier, int limit) {
    int length = 0;
    for (; later + length <= limit - Long.BYTES; length += Long.BYTES) {
      long difference = longAt(data, later + length) ^ longAt(data, earlier + length);
      if (difference != 0) {
        return length + (Long.numberOfTrailingZeros(difference) >>> 3);
      }
    }
    while (later + length < limit && data[later + length] == data[earlier + length]) {
      length++;
    }
    return length;
  }
}
