package dev.dedupscan.internal.core.index;

import static dev.dedupscan.internal.core.index.NativeMemory.getLong;
import static dev.dedupscan.internal.core.index.NativeMemory.putLong;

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
  private static final int PAGE_RECORDS = IndexMemory.PAGE_BYTES / RECORD_BYTES;
  private static final int SEARCH_LIMIT = 8;
  private static final long TAG_MASK = (1L << EntryShape.TAG_BITS) - 1;
  private static final int RECORD_BITS = 63 - EntryShape.TAG_BITS;

  private final UnitPool pool;
  private int lastPage;
  int pageCount;
  private long free;

  TagLists(UnitPool pool) {
    this.pool = pool;
  }

  /** Counts in the list that starts at {@code head}, 0 if empty, and returns its new head. */
  long add(long head, int tag, long count) {
    long record = head;
    for (int i = 0; i < SEARCH_LIMIT && record != 0; i++) {
      long at = locate(record);
      long link = getLong(at, 0);
      if ((link & TAG_MASK) == tag) {
        putLong(at, 8, getLong(at, 8) + count);
        return head;
      }
      record = link >>> EntryShape.TAG_BITS;
    }
    if (free % PAGE_RECORDS == 0) {
      addPage();
    }
    putLong(locate(free), 0, head << EntryShape.TAG_BITS | tag);
    putLong(locate(free), 8, count);
    return free++;
  }

  private long locate(long record) {
    return pool.locate((int) (record / PAGE_RECORDS)) + record % PAGE_RECORDS * RECORD_BYTES;
  }

  /** A page's first record names the page before it. */
  private void addPage() {
    int page = pool.take();
    putLong(pool.locate(page), 0, lastPage);
    lastPage = page;
    pageCount++;
    free = (long) page * PAGE_RECORDS + 1;
  }

  void clear() {
    for (; lastPage != 0; pageCount--) {
      int page = lastPage;
      lastPage = (int) getLong(pool.locate(page), 0);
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
        long link = getLong(locate(record), 0);
        records[size++] = (link & TAG_MASK) << RECORD_BITS | record;
        record = link >>> EntryShape.TAG_BITS;
      }
      Arrays.sort(records, 0, size);
    }

    /** Sets the cursor's tag and count, or returns false at the end of the list. */
    boolean next(Tags tags, EntryCursor into) {
      if (next == size) {
        return false;
      }
      int tag = (int) (records[next] >>> RECORD_BITS);
      tags.decode(tag, into);
      into.count = 0;
      for (; next < size && records[next] >>> RECORD_BITS == tag; next++) {
        long record = records[next] & (1L << RECORD_BITS) - 1;
        into.count += getLong(locate(record), 8);
      }
      return true;
    }
  }
}
