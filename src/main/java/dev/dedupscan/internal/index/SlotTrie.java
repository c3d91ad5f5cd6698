package dev.dedupscan.internal.index;

import java.util.Arrays;

/**
 * An ordered map from 88-bit keys to fixed-width slots, all in native memory. Not thread-safe: its
 * shard's lock guards it.
 *
 * <pre>
 * table (64 bytes)  16 references, one for each value of the key's next 4 bits:
 *                   0 nothing, below 0 a table, above 0 a leaf
 * leaf  (64 bytes)  entry count | depth | page count | up to 14 page numbers
 * page  (4 KiB)     slots in key order, with gaps
 * slot              word 0: key bits 0-63
 *                   word 1: key bits 64-87 | occupied bit | 39 bits for the owner
 *                   further words for the owner
 * </pre>
 *
 * <p>A leaf holds the keys that share their first {@code depth} bits, and fills every reference of
 * its table that has that prefix: one table stands for four binary levels, collapsed. The next 32
 * key bits, read as a fraction, give a key's page and its home slot in that page. An entry is
 * joined to its home by an unbroken row of occupied slots, so a search starts at home and ends at
 * the first gap. Fingerprints are uniform, which makes that one cache miss.
 *
 * <p>A leaf is rebuilt when it is 7/8 full, or when one of its pages is full: on enough pages to be
 * about 3/4 full, or as two leaves if that would take more than 14. So a 16-byte slot costs 18 to
 * 23 bytes at any key count. Keys with long common prefixes only deepen the trie, to at most 22
 * tables, and no search passes more than one page.
 *
 * <p>Gapless leaves would be denser, but move half their entries on each insert. Leaves of varying
 * size strand freed memory, since uniform keys make them all outgrow a size at once. Larger leaves
 * would hold the shard's lock long enough in a rebuild for every other thread to run into it.
 */
final class SlotTrie {
  static final int MAX_LEAF_PAGES = 14;

  /** Where the key ends in a slot's second word. */
  static final long KEY_MASK = -1L << 40;

  static final long OCCUPIED = 1L << 39;

  /** What {@link #find} returns for a key that is not there. */
  static final long ABSENT = 0;

  /** Set in the result of {@link #findOrAdd} if the key was not there. */
  static final long ADDED = 1;

  private static final int KEY_BITS = 88;
  private static final int TABLE_BITS = 4;
  private static final int COUNT = 0;
  private static final int SHAPE = 4;
  private static final int PAGES = 8;

  private final IndexMemory memory;
  private final NativeMemory cells;
  private final NativeMemory pages;
  private final int slotWords;
  private final int stride;
  private final int pageSlots;
  private int root;
  private int pageCount;

  SlotTrie(IndexMemory memory, int slotWords) {
    this.memory = memory;
    this.cells = memory.cells.memory;
    this.pages = memory.pages.memory;
    this.slotWords = slotWords;
    this.stride = slotWords * Long.BYTES;
    this.pageSlots = IndexMemory.PAGE_WORDS / slotWords;
  }

  int pageCount() {
    return pageCount;
  }

  /** The offset of the key's slot, valid until the next addition, or {@link #ABSENT}. */
  long find(long key0, long key1) {
    int leaf = leafOf(key0, key1);
    return leaf == 0 ? ABSENT : Math.max(ABSENT, search(home(leaf, key0, key1), key0, key1));
  }

  /** Like {@link #find}, but a missing key gets a slot, whose owner's bits it must then fill. */
  long findOrAdd(long key0, long key1) {
    int leaf = leafOf(key0, key1);
    if (leaf != 0) {
      long slot = search(home(leaf, key0, key1), key0, key1);
      if (slot > 0) {
        return slot;
      }
      long header = cell(leaf);
      int count = cells.getInt(header + COUNT);
      slot = count < pagesOf(leaf) * pageSlots * 7 / 8 ? openGap(-slot) : ABSENT;
      if (slot != ABSENT) {
        cells.putInt(header + COUNT, count + 1);
        pages.putLong(slot, key0);
        pages.putLong(slot + 8, key1 | OCCUPIED);
        return slot | ADDED;
      }
    }
    makeRoom(leaf, key0, key1);
    return findOrAdd(key0, key1);
  }

  private int leafOf(long key0, long key1) {
    int reference = root;
    for (int depth = 0; reference < 0; depth += TABLE_BITS) {
      reference = cells.getInt(tableEntry(reference, key0, key1, depth));
    }
    return reference;
  }

  private long home(int leaf, long key0, long key1) {
    long position = position(key0, key1, depthOf(leaf), pagesOf(leaf));
    return page(leaf, (int) (position >>> 32)) + (long) slotInPage(position) * stride;
  }

  /**
   * Returns the key's slot, or else the negated offset of a gap that may take it or of the slot
   * that it must precede. One past the page's last slot is given as that slot plus 4.
   */
  private long search(long home, long key0, long key1) {
    long first = home & -IndexMemory.PAGE_BYTES;
    long last = first + (long) (pageSlots - 1) * stride;
    long at = home;
    int order = compare(at, key0, key1);
    if (order == -1) {
      while (order == -1) {
        if (at == last) {
          return -(at + 4);
        }
        at += stride;
        order = compare(at, key0, key1);
      }
    } else if (order == 1) {
      while (order == 1 && at > first) {
        at -= stride;
        order = compare(at, key0, key1);
      }
      at += order == -1 ? stride : 0;
    }
    return order == 0 ? at : -at;
  }

  /** -1, 0 or 1 as the slot's key is below, equal to or above the given one; 2 for a gap. */
  private int compare(long slot, long key0, long key1) {
    long word1 = pages.getLong(slot + 8);
    if (word1 == 0) {
      return 2;
    }
    long word0 = pages.getLong(slot);
    if (word0 != key0) {
      return word0 + Long.MIN_VALUE < key0 + Long.MIN_VALUE ? -1 : 1;
    }
    return Integer.signum(Long.compareUnsigned(word1 & KEY_MASK, key1));
  }

  /** Frees a slot at a place that {@link #search} gave, or returns ABSENT if its page is full. */
  private long openGap(long place) {
    long first = place & -IndexMemory.PAGE_BYTES;
    long end = first + (long) pageSlots * stride;
    long before = (place & 4) == 0 ? place : end;
    for (long gap = before; gap < end; gap += stride) {
      if (pages.getLong(gap + 8) == 0) {
        if (gap > before) {
          pages.move(before, before + stride, (int) (gap - before));
        }
        return before;
      }
    }
    for (long gap = before - stride; gap >= first; gap -= stride) {
      if (pages.getLong(gap + 8) == 0) {
        if (gap < before - stride) {
          pages.move(gap + stride, gap, (int) (before - stride - gap));
        }
        return before - stride;
      }
    }
    return ABSENT;
  }

  private void makeRoom(int leaf, long key0, long key1) {
    long[] entries = memory.leafBuffers.take();
    long[] page = memory.leafBuffers.take();
    if (leaf == 0) {
      int depth = levelOf(key0, key1);
      link(key0, key1, depth, newLeaf(entries, 0, 0, depth, 1, page));
    } else {
      int count = copyLeaf(leaf, entries);
      int depth = depthOf(leaf);
      int minPages = pagesOf(leaf) + 1;
      link(key0, key1, depth, 0);
      freeLeaf(leaf);
      build(entries, 0, count, depth, minPages, page);
    }
    memory.leafBuffers.give(page);
    memory.leafBuffers.give(entries);
  }

  /** Makes one leaf or more from sorted entries that share {@code depth} bits. */
  private void build(long[] entries, int from, int to, int depth, int minPages, long[] page) {
    if (from == to) {
      return;
    }
    int count = to - from;
    int wanted = Math.max(minPages, (count * 8 / (pageSlots * 3) + 1) / 2);
    wanted += count >= wanted * pageSlots * 13 / 16 ? 1 : 0;
    // Clustered keys would leave most of a wider leaf empty, and splitting spreads them.
    int most = Math.min(MAX_LEAF_PAGES, 2 * count / pageSlots + 1);
    for (int leafPages = wanted; leafPages <= most; leafPages++) {
      if (fits(entries, from, to, depth, leafPages)) {
        int leaf = newLeaf(entries, from, to, depth, leafPages, page);
        link(entries[from * slotWords], entries[from * slotWords + 1] & KEY_MASK, depth, leaf);
        return;
      }
    }
    int middle = pageStart(entries, from, to, depth, 2, 1);
    build(entries, from, middle, depth + 1, 1, page);
    build(entries, middle, to, depth + 1, 1, page);
  }

  private boolean fits(long[] entries, int from, int to, int depth, int leafPages) {
    int start = from;
    for (int page = 1; page <= leafPages; page++) {
      int end = pageStart(entries, start, to, depth, leafPages, page);
      if (end - start >= pageSlots - pageSlots / 32) {
        return false;
      }
      start = end;
    }
    return true;
  }

  /** The first entry that belongs in {@code page} or a later one. */
  private int pageStart(long[] entries, int from, int to, int depth, int leafPages, int page) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (position(entries, middle, depth, leafPages) >>> 32 < page) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private int newLeaf(long[] entries, int from, int to, int depth, int leafPages, long[] page) {
    int leaf = memory.cells.take();
    cells.putInt(cell(leaf) + COUNT, to - from);
    cells.putInt(cell(leaf) + SHAPE, depth << 8 | leafPages);
    int start = from;
    for (int i = 0; i < leafPages; i++) {
      int end = pageStart(entries, start, to, depth, leafPages, i + 1);
      layOut(entries, start, end, depth, leafPages, page);
      int number = memory.pages.take();
      pages.write(memory.pages.offset(number), page, IndexMemory.PAGE_WORDS);
      cells.putInt(cell(leaf) + PAGES + 4L * i, number);
      start = end;
    }
    pageCount += leafPages;
    return leaf;
  }

  /** Puts each entry as near its home as its neighbours and the page's end allow. */
  private void layOut(long[] entries, int from, int to, int depth, int leafPages, long[] page) {
    Arrays.fill(page, 0, IndexMemory.PAGE_WORDS, 0);
    int slot = -1;
    for (int i = from; i < to; i++) {
      int home = slotInPage(position(entries, i, depth, leafPages));
      slot = Math.max(slot + 1, Math.min(home, pageSlots - (to - i)));
      copySlot(entries, i * slotWords, page, slot * slotWords);
    }
  }

  /** Packs a leaf's entries at the start of {@code into}, and returns how many there are. */
  private int copyLeaf(int leaf, long[] into) {
    int words = pageSlots * slotWords;
    int packed = 0;
    for (int i = 0; i < pagesOf(leaf); i++) {
      int start = packed;
      pages.read(page(leaf, i), into, start, words);
      for (int at = start; at < start + words; at += slotWords) {
        // Gaps fall at random, so arithmetic beats a branch.
        int occupied = (int) (into[at + 1] >>> Long.numberOfTrailingZeros(OCCUPIED)) & 1;
        copySlot(into, at, into, packed);
        packed += occupied * slotWords;
      }
    }
    return packed / slotWords;
  }

  private void copySlot(long[] from, int fromWord, long[] to, int toWord) {
    to[toWord] = from[fromWord];
    to[toWord + 1] = from[fromWord + 1];
    for (int word = 2; word < slotWords; word++) {
      to[toWord + word] = from[fromWord + word];
    }
  }

  /** Points every reference under a key's first {@code depth} bits at a leaf, or at nothing. */
  private void link(long key0, long key1, int depth, int leaf) {
    if (depth == 0) {
      root = leaf;
      return;
    }
    if (root == 0) {
      root = newTable();
    }
    int table = root;
    int level = 0;
    for (; level + TABLE_BITS < depth; level += TABLE_BITS) {
      long entry = tableEntry(table, key0, key1, level);
      if (cells.getInt(entry) == 0) {
        cells.putInt(entry, newTable());
      }
      table = cells.getInt(entry);
    }
    int span = Integer.BYTES << (level + TABLE_BITS - depth);
    long first = tableEntry(table, key0, key1, level) & -span;
    for (long entry = first; entry < first + span; entry += Integer.BYTES) {
      cells.putInt(entry, leaf);
    }
  }

  private int newTable() {
    int table = memory.cells.take();
    for (int at = 0; at < IndexMemory.CELL_BYTES; at += Long.BYTES) {
      cells.putLong(cell(table) + at, 0);
    }
    return -table;
  }

  /** How many key bits the tables on a key's path use up. */
  private int levelOf(long key0, long key1) {
    int depth = 0;
    for (int reference = root; reference < 0; depth += TABLE_BITS) {
      reference = cells.getInt(tableEntry(reference, key0, key1, depth));
    }
    return depth;
  }

  /** Returns all memory to the pools, leaving the trie empty. */
  void clear() {
    free(root);
    root = 0;
  }

  private void free(int reference) {
    if (reference > 0) {
      freeLeaf(reference);
    } else if (reference < 0) {
      int previous = 0;
      for (int at = 0; at < IndexMemory.CELL_BYTES; at += Integer.BYTES) {
        int child = cells.getInt(cell(-reference) + at);
        if (child != previous) {
          free(child);
        }
        previous = child;
      }
      memory.cells.give(-reference);
    }
  }

  private void freeLeaf(int leaf) {
    for (int i = 0; i < pagesOf(leaf); i++) {
      memory.pages.give(cells.getInt(cell(leaf) + PAGES + 4L * i));
    }
    pageCount -= pagesOf(leaf);
    memory.cells.give(leaf);
  }

  private static long cell(int number) {
    return (long) number * IndexMemory.CELL_BYTES;
  }

  private static long tableEntry(int table, long key0, long key1, int depth) {
    return cell(-table) + Integer.BYTES * (bitsFrom(key0, key1, depth) >>> (64 - TABLE_BITS));
  }

  private int depthOf(int leaf) {
    return cells.getInt(cell(leaf) + SHAPE) >>> 8;
  }

  private int pagesOf(int leaf) {
    return cells.getInt(cell(leaf) + SHAPE) & 0xFF;
  }

  private long page(int leaf, int index) {
    return (long) cells.getInt(cell(leaf) + PAGES + 4L * index) * IndexMemory.PAGE_BYTES;
  }

  private long position(long[] entries, int index, int depth, int leafPages) {
    int word = index * slotWords;
    return position(entries[word], entries[word + 1] & KEY_MASK, depth, leafPages);
  }

  /** A key's place in a leaf, in pages, with 32 bits of fraction. */
  private static long position(long key0, long key1, int depth, int leafPages) {
    return (bitsFrom(key0, key1, depth) >>> 32) * leafPages;
  }

  private int slotInPage(long position) {
    return (int) ((position & 0xFFFFFFFFL) * pageSlots >>> 32);
  }

  private static long bitsFrom(long key0, long key1, int depth) {
    return depth < 64 ? key0 << depth | key1 >>> 1 >>> (63 - depth) : key1 << (depth - 64);
  }

  /**
   * Visits leaves in key order. It remembers only the next prefix, so the trie may grow between
   * steps: leaves split but never join.
   */
  final class LeafWalk {
    private long next0;
    private long next1;
    private boolean ended;

    /** Packs the next leaf's entries into a buffer; returns how many, or 0 at the end. */
    int copyNext(long[] into) {
      int leaf = nextLeaf();
      return leaf == 0 ? 0 : copyLeaf(leaf, into);
    }

    /** Keeps only the bits of {@code mask} in the second word of every remaining slot. */
    void maskRest(long mask) {
      for (int leaf = nextLeaf(); leaf != 0; leaf = nextLeaf()) {
        for (int i = 0; i < pagesOf(leaf); i++) {
          long word1 = page(leaf, i) + 8;
          for (int slot = 0; slot < pageSlots; slot++, word1 += stride) {
            pages.putLong(word1, pages.getLong(word1) & mask);
          }
        }
      }
    }

    private int nextLeaf() {
      int leaf = 0;
      while (leaf == 0 && !ended) {
        leaf = leafOf(next0, next1);
        int depth = leaf == 0 ? levelOf(next0, next1) : depthOf(leaf);
        if (depth > 64) {
          next1 += 1L << (128 - Math.min(depth, KEY_BITS));
          next0 += next1 == 0 ? 1 : 0;
        } else if (depth > 0) {
          next0 += 1L << (64 - depth);
        }
        ended = next0 == 0 && next1 == 0;
      }
      return leaf;
    }
  }
}
