package dev.dedupscan.internal.core.block;

import com.google.common.math.IntMath;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.spi.BlockSizer;
import java.util.Arrays;

/**
 * Counts the bytes that Snappy 1.2 makes of a block, and writes none. The Java bindings have
 * version 1.1, whose smaller hash table gives up to 0.8% more.
 */
final class SnappySizer implements BlockSizer {
  private static final int TABLE_BITS = 15;
  static final int TABLE_BYTES = Character.BYTES << TABLE_BITS;

  /** Each piece of this size is compressed by itself. */
  private static final int PIECE = 64 * Sizes.KIB;

  private static final int FEWEST_SLOTS = 256;
  private static final int END_MARGIN = 15;
  private static final int MIN_MATCH = 4;

  private final char[] table = new char[1 << TABLE_BITS];
  private int slotMask;

  @Override
  public int compressedSize(byte[] data, int offset, int length) {
    // The output opens with the length, at 7 bits a byte.
    int size = (Integer.SIZE - Integer.numberOfLeadingZeros(length) + 6) / 7;
    for (int done = 0; done < length; done += PIECE) {
      int piece = Math.min(PIECE, length - done);
      slotMask =
          Math.min(table.length, IntMath.ceilingPowerOfTwo(Math.max(FEWEST_SLOTS, piece))) - 1;
      Arrays.fill(table, 0, slotMask + 1, (char) 0);
      size += parse(data, offset + done, offset + done + piece);
    }
    return size;
  }

  private int parse(byte[] data, int start, int end) {
    int size = 0;
    int literalsFrom = start;
    int at = start + 1;
    // The search takes longer steps the further it has come without a match.
    int searched = 32;
    while (at + (searched >> 5) <= end - END_MARGIN) {
      int candidate = swap(data, start, at);
      if (Matches.intAt(data, candidate) != Matches.intAt(data, at)) {
        at += searched >> 5;
        searched += searched >> 5;
        continue;
      }
      size += literalBytes(at - literalsFrom);
      do {
        int length = MIN_MATCH + Matches.length(data, at + MIN_MATCH, candidate + MIN_MATCH, end);
        size += copyBytes(at - candidate, length);
        at += length;
        if (at >= end - END_MARGIN) {
          return size + literalBytes(end - at);
        }
        swap(data, start, at - 1);
        candidate = swap(data, start, at);
      } while (Matches.intAt(data, candidate) == Matches.intAt(data, at));
      literalsFrom = at++;
      searched = 32;
    }
    return size + literalBytes(end - literalsFrom);
  }

  /** Enters a position, and returns the last one with its hash, or else the piece's start. */
  private int swap(byte[] data, int start, int at) {
    int slot = Matches.intAt(data, at) * 0x1e35a7bd >>> Integer.SIZE - TABLE_BITS & slotMask;
    int before = table[slot];
    table[slot] = (char) (at - start);
    return start + before;
  }

  private static int literalBytes(int literals) {
    return literals + (literals == 0 ? 0 : literals <= 60 ? 1 : literals <= 256 ? 2 : 3);
  }

  /** A copy holds up to 64 bytes, and never leaves fewer than 4 to the last. */
  private static int copyBytes(int distance, int length) {
    int full = (length - 1) / 64;
    int last = length - 64 * full;
    return 3 * full + (last < 12 && distance < 2048 ? 2 : 3);
  }
}
