package dev.dedupscan.internal.core.index;

import static dev.dedupscan.internal.core.index.NativeMemory.getInt;
import static dev.dedupscan.internal.core.index.NativeMemory.putInt;
import static dev.dedupscan.internal.core.index.NativeMemory.putLong;

import dev.dedupscan.internal.core.util.InliningBarrier;
import java.util.function.ObjIntConsumer;

/**
 * An ordered map from 88-bit keys to fixed-width slots, all in native memory. Not thread-safe: its
 * shard's lock guards it, except in {@link #descend}.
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
 * key bits, read as a fraction, give a key's page and its home slot there. Fingerprints are
 * uniform, so a key lies within a few slots of home, and finding it is one cache miss.
 *
 * <p>A leaf is rebuilt when it is 7/8 full, or when one of its pages is full: on enough pages to be
 * about 70% full, or as two leaves if that would take more than 14. So a 16-byte slot costs 19 to
 * 23 bytes at any large key count. Keys with long common prefixes only deepen the trie, to at most
 * 22 tables, and no search passes more than one page.
 *
 * <p>Gapless leaves would be denser, but move half their entries on each insert. Leaves of varying
 * size strand freed memory, since uniform keys make them all outgrow a size at once. Larger leaves
 * would hold the shard's lock long enough in a rebuild for every other thread to run into it.
 */
final class SlotTrie {
  /** What {@link #find} returns for a key that is not there. */
  static final long ABSENT = 0;

  /** Set in the result of {@link #findOrAdd} if the key was not there. */
  static final long ADDED = 1;

  private static final int TABLE_BITS = 4;
  private static final int KEY_BITS = 88;

  int pageCount;

  private final IndexMemory memory;
  private final UnitPool cells;
  private final UnitPool pages;
  private final SlotPage format;

  // These are for a key whose place no longer holds. As fields they are allocated only once.
  @SuppressWarnings("UnnecessaryLambda")
  private final ObjIntConsumer<Lookups> findAgain =
      (keys, i) -> keys.slot = find(keys.key0At(i), keys.key1At(i));

  @SuppressWarnings("UnnecessaryLambda")
  private final ObjIntConsumer<Lookups> findOrAddAgain =
      (keys, i) -> keys.slot = findOrAdd(keys.key0At(i), keys.key1At(i));

  private int root;

  /** Changes after each change to the tables and leaves, but not to the slots. */
  private volatile long version;

  SlotTrie(IndexMemory memory, SlotPage format) {
    this.memory = memory;
    this.cells = memory.cells;
    this.pages = memory.pages;
    this.format = format;
    version = memory.versions.incrementAndGet();
  }

  /** The place of the key's slot, valid until the next addition, or {@link #ABSENT}. */
  long find(long key0, long key1) {
    int cell = leafOf(key0, key1);
    if (cell == 0) {
      return ABSENT;
    }
    long leaf = cells.locate(cell);
    long position = Leaf.position(key0, key1, Leaf.depth(leaf), Leaf.pages(leaf));
    long page = page(leaf, (int) (position >>> 32));
    int slot = format.search(page, format.home(position), key0, key1);
    return slot < 0 ? ABSENT : page + slot;
  }

  /** Like {@link #find}, but a missing key gets a slot, whose owner's bits it must then fill. */
  long findOrAdd(long key0, long key1) {
    while (true) {
      int cell = leafOf(key0, key1);
      if (cell != 0) {
        long leaf = cells.locate(cell);
        long position = Leaf.position(key0, key1, Leaf.depth(leaf), Leaf.pages(leaf));
        long slot =
            findOrAdd(leaf, page(leaf, (int) (position >>> 32)), format.home(position), key0, key1);
        if (slot != ABSENT) {
          return slot;
        }
      }
      InliningBarrier.run((trie, full) -> trie.makeRoom(full, key0, key1), this, cell);
    }
  }

  /** Returns {@link #ABSENT} if the leaf has no room. */
  private long findOrAdd(long leaf, long page, int home, long key0, long key1) {
    int slot = format.search(page, home, key0, key1);
    if (slot >= 0) {
      return page + slot;
    }
    int count = Leaf.count(leaf);
    slot =
        8 * count < 7 * Leaf.pages(leaf) * format.slots
            ? format.openGap(page, ~slot)
            : SlotPage.FULL;
    if (slot == SlotPage.FULL) {
      return ABSENT;
    }
    Leaf.setCount(leaf, count + 1);
    putLong(page, slot, key0);
    putLong(page, slot + 8, key1 | SlotPage.OCCUPIED);
    return page + slot | ADDED;
  }

  /**
   * Finds the leaf of one key of a group. It needs no lock: what it reads during a rebuild may be
   * nonsense, but the version then changes before anyone can take the lock and use it.
   */
  void descend(Lookups keys, int i) {
    long key0 = keys.key0At(i);
    long key1 = keys.key1At(i);
    keys.versions[i] = version;
    int reference = root;
    for (int depth = 0; reference < 0 && depth < KEY_BITS; depth += TABLE_BITS) {
      long table = cells.tryLocate(-reference);
      reference = table == 0 ? 0 : getInt(table, entryOf(key0, key1, depth));
    }
    keys.leaves[i] = reference > 0 ? cells.tryLocate(reference) : 0;
  }

  /** As {@link #find(long, long)}, without a second descent. */
  long find(Lookups keys, int i) {
    long key0 = keys.key0At(i);
    long key1 = keys.key1At(i);
    if (keys.versions[i] != version) {
      InliningBarrier.run(findAgain, keys, i);
      return keys.slot;
    }
    int slot = format.search(keys.pages[i], keys.homes[i], key0, key1);
    return slot < 0 ? ABSENT : keys.pages[i] + slot;
  }

  /** As {@link #findOrAdd(long, long)}, without a second descent. */
  long findOrAdd(Lookups keys, int i) {
    long key0 = keys.key0At(i);
    long key1 = keys.key1At(i);
    long slot =
        keys.versions[i] == version
            ? findOrAdd(keys.leaves[i], keys.pages[i], keys.homes[i], key0, key1)
            : ABSENT;
    if (slot == ABSENT) {
      InliningBarrier.run(findOrAddAgain, keys, i);
      return keys.slot;
    }
    return slot;
  }

  private int leafOf(long key0, long key1) {
    int reference = root;
    for (int depth = 0; reference < 0; depth += TABLE_BITS) {
      reference = getInt(cells.locate(-reference), entryOf(key0, key1, depth));
    }
    return reference;
  }

  /** How many key bits the tables on a key's path use up. */
  private int levelOf(long key0, long key1) {
    int depth = 0;
    for (int reference = root; reference < 0; depth += TABLE_BITS) {
      reference = getInt(cells.locate(-reference), entryOf(key0, key1, depth));
    }
    return depth;
  }

  private static int entryOf(long key0, long key1, int depth) {
    return Integer.BYTES * (int) (Leaf.bitsFrom(key0, key1, depth) >>> (Long.SIZE - TABLE_BITS));
  }

  private long page(long leaf, int index) {
    return pages.locate(Leaf.page(leaf, index));
  }

  private void makeRoom(int cell, long key0, long key1) {
    try (LeafBuilder builder = memory.leafBuilders.take().start(format, this)) {
      if (cell == 0) {
        int depth = levelOf(key0, key1);
        link(key0, key1, depth, builder.newLeaf(0, 0, depth, 1));
        return;
      }
      long leaf = cells.locate(cell);
      int count = copyLeaf(leaf, builder.entries);
      int depth = Leaf.depth(leaf);
      int minPages = Leaf.pages(leaf) + 1;
      link(key0, key1, depth, 0);
      builder.recycle(cell);
      builder.build(0, count, depth, minPages);
    } finally {
      version = memory.versions.incrementAndGet();
    }
  }

  /** Packs a leaf's entries at the start of {@code into}, and returns how many there are. */
  private int copyLeaf(long leaf, long[] into) {
    int words = 0;
    for (int index = 0; index < Leaf.pages(leaf); index++) {
      words = format.pack(page(leaf, index), into, words);
    }
    return words / format.slotWords;
  }

  /** Points every reference under a key's first {@code depth} bits at a leaf, or at nothing. */
  void link(long key0, long key1, int depth, int cell) {

    if (root == 0) {
      root = newTable();
    }
    long table = cells.locate(-root);
    int level = 0;
    for (; level + TABLE_BITS < depth; level += TABLE_BITS) {
      int entry = entryOf(key0, key1, level);
      if (getInt(table, entry) == 0) {
        putInt(table, entry, newTable());
      }
      table = cells.locate(-getInt(table, entry));
    }
    int span = Integer.BYTES << (level + TABLE_BITS - depth);
    int first = entryOf(key0, key1, level) & -span;
    for (int entry = first; entry < first + span; entry += Integer.BYTES) {
      putInt(table, entry, cell);
    }
  }

  private int newTable() {
    int cell = cells.take();
    for (int at = 0; at < IndexMemory.CELL_BYTES; at += Long.BYTES) {
      putLong(cells.locate(cell), at, 0);
    }
    return -cell;
  }

  /** Returns all memory to the pools, leaving the trie empty. */
  void clear() {
    free(root, new int[Leaf.MAX_PAGES]);
    root = 0;
    version = memory.versions.incrementAndGet();
  }

  private void free(int reference, int[] numbers) {
    if (reference == 0) {
      return;
    }
    long cell = cells.locate(Math.abs(reference));
    if (reference > 0) {
      for (int index = 0; index < Leaf.pages(cell); index++) {
        numbers[index] = Leaf.page(cell, index);
      }
      pages.give(numbers, Leaf.pages(cell));
      pageCount -= Leaf.pages(cell);
    } else {
      for (int at = 0; at < IndexMemory.CELL_BYTES; at += Integer.BYTES) {
        if (at == 0 || getInt(cell, at) != getInt(cell, at - Integer.BYTES)) {
          free(getInt(cell, at), numbers);
        }
      }
    }
    cells.give(Math.abs(reference));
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
      int cell = nextLeaf();
      return cell == 0 ? 0 : copyLeaf(cells.locate(cell), into);
    }

    /** Keeps only the bits of {@code mask} in the second word of every remaining slot. */
    void maskRest(long mask) {
      for (int cell = nextLeaf(); cell != 0; cell = nextLeaf()) {
        long leaf = cells.locate(cell);
        for (int index = 0; index < Leaf.pages(leaf); index++) {
          format.mask(page(leaf, index), mask);
        }
      }
    }

    private int nextLeaf() {
      int cell = 0;
      while (cell == 0 && !ended) {
        cell = leafOf(next0, next1);
        int depth = cell == 0 ? levelOf(next0, next1) : Leaf.depth(cells.locate(cell));
        if (depth > 64) {
          next1 += 1L << (128 - depth);
          next0 += next1 == 0 ? 1 : 0;
        } else if (depth > 0) {
          next0 += 1L << (64 - depth);
        }
        ended = next0 == 0 && next1 == 0;
      }
      return cell;
    }
  }
}
