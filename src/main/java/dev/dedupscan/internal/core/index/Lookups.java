package dev.dedupscan.internal.core.index;

/**
 * The places of a group of keys in their tries, found ahead of their use so that the cache misses
 * overlap. A place holds for as long as its trie has the version that is noted here. Reused from
 * group to group.
 */
public final class Lookups {
  /** More keys would push the first ones out of the cache. */
  public static final int CAPACITY = 64;

  /** The version of a key that has no place. */
  static final long NO_PLACE = 0;

  final long[] highs = new long[CAPACITY];
  final int[] lows = new int[CAPACITY];
  final long[] versions = new long[CAPACITY];
  final long[] leaves = new long[CAPACITY];
  final long[] pages = new long[CAPACITY];
  final int[] homes = new int[CAPACITY];
  int count;

  /** The result of a search that had to start again from the root. */
  long slot;

  /** A sum of what was fetched, without which the reads would be optimized away. */
  @SuppressWarnings("UnusedVariable")
  private long fetched;

  public int size() {
    return count;
  }

  public void clear() {
    count = 0;
  }

  /** Returns the key's number in the group. */
  public int add(long high, int low) {
    highs[count] = high;
    lows[count] = low;
    return count++;
  }

  /** The shard implies a fingerprint's first 8 bits, so a trie's key is the other 88. */
  static long key0(long high, int low) {
    return high << 8 | low >>> 24;
  }

  static long key1(int low) {
    return (long) low << 40;
  }

  long key0At(int i) {
    return key0(highs[i], lows[i]);
  }

  long key1At(int i) {
    return key1(lows[i]);
  }

  /**
   * Goes on from the leaves to the slots. Each step is a short loop of its own, so that the
   * processor has the misses of many keys in flight at once.
   */
  void fetch(UnitPool pagePool, SlotPage format) {
    fetchLeaves();
    findSlots(pagePool, format);
    fetchSlots();
  }

  private void fetchLeaves() {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += leaves[i] == 0 ? 0 : Leaf.count(leaves[i]);
    }
    fetched = sum;
  }

  private void findSlots(UnitPool pagePool, SlotPage format) {
    for (int i = 0; i < count; i++) {
      long leaf = leaves[i];
      pages[i] = 0;
      if (leaf != 0) {
        long position = Leaf.position(key0At(i), key1At(i), Leaf.depth(leaf), Leaf.pages(leaf));
        pages[i] = pagePool.tryLocate(Leaf.page(leaf, (int) (position >>> 32)));
        homes[i] = format.home(position);
      }
    }
  }

  private void fetchSlots() {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      if (pages[i] == 0) {
        versions[i] = NO_PLACE;
      } else {
        // The nearest gap is often some slots away, so four cache lines around home are fetched.
        int first = Math.max(0, homes[i] - 96);
        long page = pages[i];
        sum += NativeMemory.getLong(page, first) + NativeMemory.getLong(page, first + 64);
        sum += NativeMemory.getLong(page, first + 128) + NativeMemory.getLong(page, first + 192);
      }
    }
    fetched = sum;
  }
}
