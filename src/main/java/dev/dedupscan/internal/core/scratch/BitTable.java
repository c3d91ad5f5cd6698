package dev.dedupscan.internal.core.scratch;

import dev.dedupscan.internal.core.util.Sizes;
import java.io.Closeable;
import java.io.IOException;

/** Sets of numbers that lie in long rows, such as disk blocks, in fixed memory. Not thread-safe. */
public final class BitTable implements Closeable {
  /** The bits of one page of 4 KiB. */
  private static final int PAGE_BITS = 1 << 15;

  private final KeyTable pages;
  private final ScratchMemory bits;
  private long usedBytes;

  public BitTable(ScratchSpace scratch) {
    pages = new KeyTable(scratch);
    bits = new ScratchMemory(scratch, 8 * Sizes.MIB);
  }

  /**
   * Adds the numbers from {@code from} up to {@code to}, and returns how many the set had already.
   */
  public long addAll(long set, long from, long to) throws IOException {
    long known = 0;
    for (long at = from; at < to; at = (at | Long.SIZE - 1) + 1) {
      long mask = -1L << at & (to - (at & -Long.SIZE) >= Long.SIZE ? -1 : (1L << to) - 1);
      long position = page(set, at / PAGE_BITS) + at % PAGE_BITS / Long.SIZE * Long.BYTES;
      long word = bits.getLong(position);
      known += Long.bitCount(word & mask);
      bits.putLong(position, word | mask);
    }
    return known;
  }

  private long page(long set, long number) throws IOException {
    long position = pages.get(set, number);
    if (position == KeyTable.ABSENT) {
      position = usedBytes;
      usedBytes += PAGE_BITS / Byte.SIZE;
      pages.put(set, number, position);
    }
    return position;
  }

  @Override
  public void close() throws IOException {
    try (pages) {
      bits.close();
    }
  }
}
