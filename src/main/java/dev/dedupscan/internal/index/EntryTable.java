package dev.dedupscan.internal.index;

import static dev.dedupscan.internal.index.NativeMemory.getLong;
import static dev.dedupscan.internal.index.NativeMemory.putLong;

import java.io.Reader;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one shard, packed into the slots of a trie. The shard implies a fingerprint's
 * first 8 bits, so they are not stored. Not thread-safe.
 *
 * <p>A count that outgrows its field carries, like a digit, into a second table under the same key.
 * Few entries ever do, and each only once in thousands of references.
 */
final class EntryTable {
  private static final SlotLayout CARRY_LAYOUT = new SlotLayout(EntryShape.BARE);

  private final IndexMemory memory;
  private final SlotLayout layout;
  private final SlotTrie trie;
  private final @Nullable TagLists tagLists;
  private @Nullable EntryTable carries;

  EntryTable(IndexMemory memory, SlotLayout layout) {
    this.memory = memory;
    this.layout = layout;
    this.trie = new SlotTrie(memory, layout.page);
    this.tagLists = layout.shape.tagged() ? new TagLists(memory.pages) : null;
  }

  /** Counts references to a block if it is here, and says whether it was. */
  boolean countIfPresent(long high, int low, int tag, long count) {
    long slot = trie.find(key0(high, low), key1(low));
    if (slot != SlotTrie.ABSENT) {
      count(slot, high, low, tag, count);
    }
    return slot != SlotTrie.ABSENT;
  }

  /** Counts references to a block, and says whether it is new. */
  boolean add(long high, int low, int tag, long count, int length, int[] sizes) {
    long found = trie.findOrAdd(key0(high, low), key1(low));
    long slot = found & ~SlotTrie.ADDED;
    if (found != slot && layout.hasFields) {
      layout.write(slot, length, sizes);
    }
    count(slot, high, low, tag, count);
    return found != slot;
  }

  /** Starts the cache misses of a group of keys at once, so that adding them waits for none. */
  void touch(KeyBatch keys, int from, int to) {
    for (int i = from; i < to; i++) {
      keys.groupKeys0[i - from] = key0(keys.highs[i], keys.lows[i]);
      keys.groupKeys1[i - from] = key1(keys.lows[i]);
    }
    keys.touched = trie.touch(keys.groupKeys0, keys.groupKeys1, to - from, keys.groupPlaces);
  }

  /** The count of an untagged entry, or 0 if there is none. */
  long get(long high, int low) {
    long slot = trie.find(key0(high, low), key1(low));
    return slot == SlotTrie.ABSENT ? 0 : fullCount(getLong(slot, 8), high, low);
  }

  private void count(long slot, long high, int low, int tag, long count) {
    long word1 = getLong(slot, 8);
    long field = word1 & layout.countMask;
    field = tagLists == null ? field + count : tagLists.add(field, tag, count);
    if (field > layout.countMask) {
      if (carries == null) {
        carries = new EntryTable(memory, CARRY_LAYOUT);
      }
      carries.add(high, low, 0, field >>> layout.countBits, 1, ShardedMap.NO_SIZES);
      word1 |= SlotLayout.CARRIED;
    }
    putLong(slot, 8, word1 & ~layout.countMask | field & layout.countMask);
  }

  private long fullCount(long word1, long high, int low) {
    long count = word1 & layout.countMask;
    if ((word1 & SlotLayout.CARRIED) != 0 && carries != null) {
      count += carries.get(high, low) << layout.countBits;
    }
    return count;
  }

  int pageCount() {
    return trie.pageCount
        + (tagLists == null ? 0 : tagLists.pageCount)
        + (carries == null ? 0 : carries.pageCount());
  }

  /** Sets every count to 0. The entries stay, to spare their blocks a second compression. */
  void forgetCounts() {
    trie.new LeafWalk().maskRest(~(layout.countMask | SlotLayout.CARRIED));
    clearCountStores();
  }

  void clear() {
    trie.clear();
    clearCountStores();
  }

  private void clearCountStores() {
    if (tagLists != null) {
      tagLists.clear();
    }
    if (carries != null) {
      carries.clear();
    }
  }

  private static long key0(long high, int low) {
    return high << 8 | low >>> 24;
  }

  private static long key1(int low) {
    return (long) low << 40;
  }

  /** The entries whose count is above 0. Each step needs the same protection as the table. */
  class Cursor extends EntryCursor {
    private final long shardBits;
    private final SlotTrie.LeafWalk leaves = trie.new LeafWalk();
    private final long[] slots = memory.leafBuffers.take();
    private final TagLists.@Nullable Reader tags = tagLists == null ? null : tagLists.new Reader();
    private int word;
    private int end;

    Cursor(int shard) {
      super(layout.shape.codecs());
      shardBits = (long) shard << 56;
    }

    @Override
    public boolean next() {
      while (tags == null || !tags.next(layout.shape.tags(), this)) {
        if (word == end) {
          word = 0;
          end = leaves.copyNext(slots) * layout.words;
          if (end == 0) {
            return false;
          }
        }
        long word1 = slots[word + 1];
        high = shardBits | slots[word] >>> 8;
        low = (int) (slots[word] << 24 | word1 >>> 40);
        layout.read(slots, word, this);
        word += layout.words;
        count = fullCount(word1, high, low);
        if (tags != null) {
          tags.start(count);
        } else if (count > 0) {
          break;
        }
      }
      return true;
    }

    @Override
    public void close() {
      memory.leafBuffers.give(slots);
    }
  }
}
