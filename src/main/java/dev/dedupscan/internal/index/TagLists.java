package dev.dedupscan.internal.index;

import java.util.Arrays;

/**
 * The per-tag counts of one shard's entries, as linked lists of 16-byte records.
 *
 * <p>Making the tag part of the trie's key would put thousands of keys on one spot wherever many
 * volumes share a block. Volumes are read one after another, so the tag to count is nearly always
 * near the front of its list. If it is not, it gets a second record, and reading adds them up.
 */
final class TagLists {
  static final int RECORD_BYTES = 16;
  private static final int SEARCH_LIMIT = 8;
  private static final long TAG_MASK = (1L << EntryShape.TAG_BITS) - 1;
  private static final int RECORD_BITS = 63 - EntryShape.TAG_BITS;

  private final UnitPool pool;
  private final NativeMemory pages;
  private int lastPage;
  private int pageCount;
  private long free;

  TagLists(UnitPool pool) {
    this.pool = pool;
    this.pages = pool.memory;
  }

  int pageCount() {
    return pageCount;
  }

  /** Counts in the list that starts at {@code head}, 0 if empty, and returns its new head. */
  long add(long head, int tag, long count) {
    long record = head;
    for (int i = 0; i < SEARCH_LIMIT && record != 0; i++) {
      long at = record * RECORD_BYTES;
      long link = pages.getLong(at);
      if ((link & TAG_MASK) == tag) {
        pages.putLong(at + 8, pages.getLong(at + 8) + count);
        return head;
      }
      record = link >>> EntryShape.TAG_BITS;
    }
    if (free % IndexMemory.PAGE_BYTES == 0) {
      addPage();
    }
    pages.putLong(free, head << EntryShape.TAG_BITS | tag);
    pages.putLong(free + 8, count);
    free += RECORD_BYTES;
    return free / RECORD_BYTES - 1;
  }

  /** A page's first record names the page before it. */
  private void addPage() {
    int page = pool.take();
    pages.putInt(pool.offset(page), lastPage);
    lastPage = page;
    pageCount++;
    free = pool.offset(page) + RECORD_BYTES;
  }

  void clear() {
    for (; lastPage != 0; pageCount--) {
      int page = lastPage;
      lastPage = pages.getInt(pool.offset(page));
      pool.give(page);
    }
    free = 0;
  }

  /** Reads one list after another, each in order of tag. */
  final class Reader {
    private long[] records = new long[16];
    private int size;
    private int next;

    void start(long head) {
      size = 0;
      next = 0;
      for (long record = head; record != 0; ) {
        if (size == records.length) {
          records = Arrays.copyOf(records, 2 * size);
        }
        long link = pages.getLong(record * RECORD_BYTES);
        records[size++] = (link & TAG_MASK) << RECORD_BITS | record;
        record = link >>> EntryShape.TAG_BITS;
      }
      Arrays.sort(records, 0, size);
    }

    /** Sets the cursor's tag and count, or returns false at the end of the list. */
    boolean next(EntryCursor into) {
      if (next == size) {
        return false;
      }
      into.tag = (int) (records[next] >>> RECORD_BITS);
      into.count = 0;
      for (; next < size && records[next] >>> RECORD_BITS == into.tag; next++) {
        long record = records[next] & (1L << RECORD_BITS) - 1;
        into.count += pages.getLong(record * RECORD_BYTES + 8);
      }
      return true;
    }
  }
}
