package dev.dedupscan.internal.core.util;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * A growing list of records that are made of small numbers, at a byte for every seven bits. Only
 * every sixteenth record's place is kept, so a reader starts there. Not thread-safe.
 */
public final class PackedRecords {
  /** The records from one kept place to the next. */
  public static final int GROUP = 16;

  private static final int PAGE_BYTES = 16 * Sizes.KIB;

  private final List<byte[]> pages = new ArrayList<>();
  private long[] groupStarts = new long[1];
  private long end;
  private int size;

  public int size() {
    return size;
  }

  public void startRecord() {
    if (size % GROUP == 0) {
      if (size / GROUP == groupStarts.length) {
        groupStarts = Arrays.copyOf(groupStarts, 2 * groupStarts.length);
      }
      groupStarts[size / GROUP] = end;
    }
    size++;
  }

  /** Adds a number to the last record. */
  public void put(long number) {
    long rest = number;
    do {
      if (end % PAGE_BYTES == 0) {
        pages.add(new byte[PAGE_BYTES]);
      }
      long low = rest & 0x7f;
      rest >>>= 7;
      pages.get(pages.size() - 1)[(int) (end++ % PAGE_BYTES)] =
          (byte) (rest == 0 ? low : low | 0x80);
    } while (rest != 0);
  }

  /** A reader at the first record of the group that holds this one. */
  public Reader groupOf(int record) {
    return new Reader(groupStarts[Objects.checkIndex(record, size) / GROUP]);
  }

  /** Reads numbers in the order in which they were put. */
  public final class Reader {
    private long position;

    private Reader(long position) {
      this.position = position;
    }

    public long next() {
      long number = 0;
      for (int shift = 0; ; shift += 7) {
        byte next = pages.get((int) (position / PAGE_BYTES))[(int) (position++ % PAGE_BYTES)];
        number |= (next & 0x7fL) << shift;
        if (next >= 0) {
          return number;
        }
      }
    }
  }
}
