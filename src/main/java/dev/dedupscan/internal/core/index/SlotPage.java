package dev.dedupscan.internal.core.index;

import static dev.dedupscan.internal.core.index.NativeMemory.getLong;
import static dev.dedupscan.internal.core.index.NativeMemory.putLong;

/**
 * A sorted list with gaps, in one page. A slot is known by its byte offset in the page.
 *
 * <p>An entry is joined to its home slot by an unbroken row of occupied slots, so a search starts
 * at home and ends at the first gap. An insert moves entries towards the nearest gap, on either
 * side.
 */
final class SlotPage {
  /** Where the key ends in a slot's second word. */
  static final long KEY_MASK = -1L << 40;

  /** Set in the second word of every entry, so that a gap is a word of 0. */
  static final long OCCUPIED = 1L << 39;

  static final int FULL = -1;

  final int slotWords;
  final int slots;

  private final int stride;
  private final int end;

  SlotPage(int slotWords) {
    this.slotWords = slotWords;
    this.slots = IndexMemory.PAGE_WORDS / slotWords;
    this.stride = slotWords * Long.BYTES;
    this.end = slots * stride;
  }

  /** The home of a key, given as a 32-bit fraction of the page in the low half of a long. */
  int home(long position) {
    return homeIndex(position) * stride;
  }

  int homeIndex(long position) {
    return (int) ((position & 0xFFFFFFFFL) * slots >>> 32);
  }

  /** The key's slot, or else the complement of the slot that it belongs just before. */
  int search(long page, int home, long key0, long key1) {
    int at = home;
    while (at < end && isOccupied(page, at) && compare(page, at, key0, key1) < 0) {
      at += stride;
    }
    if (at == home && isOccupied(page, at)) {
      while (at > 0
          && isOccupied(page, at - stride)
          && compare(page, at - stride, key0, key1) >= 0) {
        at -= stride;
      }
    }
    boolean found =
        at < end
            && getLong(page, at) == key0
            && (getLong(page, at + 8) & (KEY_MASK | OCCUPIED)) == (key1 | OCCUPIED);
    return found ? at : ~at;
  }

  private static boolean isOccupied(long page, int at) {
    return getLong(page, at + 8) != 0;
  }

  private static int compare(long page, int at, long key0, long key1) {
    long word0 = getLong(page, at);
    if (word0 != key0) {
      return word0 + Long.MIN_VALUE < key0 + Long.MIN_VALUE ? -1 : 1;
    }
    return Long.compareUnsigned(getLong(page, at + 8) & KEY_MASK, key1);
  }

  /** Brings the nearest gap to just before a slot, and returns it, or {@link #FULL}. */
  int openGap(long page, int before) {
    for (int up = before, down = before - stride;
        up < end || down >= 0;
        up += stride, down -= stride) {
      if (up < end && !isOccupied(page, up)) {
        NativeMemory.move(page, before, before + stride, up - before);
        return before;
      }
      if (down >= 0 && !isOccupied(page, down)) {
        NativeMemory.move(page, down + stride, down, before - down - stride);
        return before - stride;
      }
    }
    return FULL;
  }

  /** Appends the page's entries, without gaps, to {@code into}, and returns its new length. */
  int pack(long page, long[] into, int length) {
    NativeMemory.read(page, into, length, slots * slotWords);
    int packed = length;
    for (int at = length; at < length + slots * slotWords; at += slotWords) {
      // Gaps fall at random, so arithmetic beats a branch.
      int occupied = (int) (into[at + 1] >>> Long.numberOfTrailingZeros(OCCUPIED)) & 1;
      copySlot(into, at, into, packed);
      packed += -occupied & slotWords;
    }
    return packed;
  }

  void copySlot(long[] from, int fromWord, long[] to, int toWord) {
    to[toWord] = from[fromWord];
    to[toWord + 1] = from[fromWord + 1];
    if (slotWords > 2) {
      System.arraycopy(from, fromWord + 2, to, toWord + 2, slotWords - 2);
    }
  }

  /** Keeps only the bits of {@code mask} in the second word of every slot. */
  void mask(long page, long mask) {
    for (int at = 0; at < end; at += stride) {
      putLong(page, at + 8, getLong(page, at + 8) & mask);
    }
  }
}
