package dev.dedupscan.internal.block;

import java.util.Arrays;

/**
 * Writes LZW codes, high bit first, with no header and no clear or end code. Codes 0 to 255 are the
 * bytes. Each code is as wide as the highest one defined before it, and the dictionary stops
 * growing at 4,096 entries. Not thread-safe.
 */
final class LzwEncoder {
  private static final int LITERALS = 256;
  private static final int CODE_BITS = 12;
  private static final int CODES = 1 << CODE_BITS;
  private static final int SLOT_BITS = CODE_BITS + 2;
  private static final int SLOTS = 1 << SLOT_BITS;

  static final int TABLE_BYTES = SLOTS * Integer.BYTES;

  /** Open addressing. A slot is 0, or a prefix's code, the next byte and the code of both. */
  private final int[] table = new int[SLOTS];

  static int maxLength(int length) {
    return length + length / 2 + 1;
  }

  /** Encodes at least one byte to the start of {@code out}, and returns the length written. */
  int encode(byte[] data, int offset, int length, byte[] out) {
    Arrays.fill(table, 0);
    int defined = LITERALS;
    int bits = 0;
    int pending = 0;
    int written = 0;
    for (int at = offset, end = offset + length; at < end; ) {
      int code = data[at++] & 0xff;
      int width = Integer.SIZE - Integer.numberOfLeadingZeros(defined - 1);
      for (; at < end; at++) {
        int phrase = code << Byte.SIZE | (data[at] & 0xff);
        int slot = slotOf(phrase);
        if (table[slot] == 0) {
          if (defined < CODES) {
            table[slot] = phrase << CODE_BITS | defined++;
          }
          break;
        }
        code = table[slot] & (CODES - 1);
      }
      bits = bits << width | code;
      for (pending += width; pending >= Byte.SIZE; pending -= Byte.SIZE) {
        out[written++] = (byte) (bits >>> (pending - Byte.SIZE));
      }
    }
    if (pending > 0) {
      out[written++] = (byte) (bits << (Byte.SIZE - pending));
    }
    return written;
  }

  /** The slot that holds the phrase, or the free one where it belongs. */
  private int slotOf(int phrase) {
    int slot = (phrase * 0x9E3779B1) >>> (Integer.SIZE - SLOT_BITS);
    while (table[slot] != 0 && table[slot] >>> CODE_BITS != phrase) {
      slot = (slot + 1) & (SLOTS - 1);
    }
    return slot;
  }
}
