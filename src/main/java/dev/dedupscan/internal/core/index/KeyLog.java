package dev.dedupscan.internal.core.index;

import java.util.Arrays;

/** Fingerprints of one shard in the order in which they came, 12 bytes each. Not thread-safe. */
final class KeyLog {
  private static final int PAGE_KEYS = IndexMemory.PAGE_BYTES / (Long.BYTES + Integer.BYTES);
  private static final int LOWS_AT = PAGE_KEYS * Long.BYTES;

  private final UnitPool pool;
  private int[] pages = new int[4];
  private long lastPage;
  private int inLastPage = PAGE_KEYS;
  int pageCount;

  KeyLog(UnitPool pool) {
    this.pool = pool;
  }

  void add(long high, int low) {
    if (inLastPage == PAGE_KEYS) {
      pages = pageCount < pages.length ? pages : Arrays.copyOf(pages, 2 * pageCount);
      pages[pageCount] = pool.take();
      lastPage = pool.locate(pages[pageCount++]);
      inLastPage = 0;
    }
    NativeMemory.putLong(lastPage, inLastPage * Long.BYTES, high);
    NativeMemory.putInt(lastPage, LOWS_AT + inLastPage++ * Integer.BYTES, low);
  }

  long size() {
    return (pageCount - 1L) * PAGE_KEYS + inLastPage;
  }

  static int pagesFor(int keys) {
    return Math.max(1, keys / PAGE_KEYS);
  }

  int keysIn(int page) {
    return page == pageCount - 1 ? inLastPage : PAGE_KEYS;
  }

  long locate(int page) {
    return pool.locate(pages[page]);
  }

  static long high(long page, int key) {
    return NativeMemory.getLong(page, key * Long.BYTES);
  }

  static int low(long page, int key) {
    return NativeMemory.getInt(page, LOWS_AT + key * Integer.BYTES);
  }

  void clear() {
    pool.give(pages, pageCount);
    pageCount = 0;
    inLastPage = PAGE_KEYS;
  }
}
