package dev.dedupscan.internal.index;

import static com.google.common.base.Preconditions.checkState;

import dev.dedupscan.internal.util.BufferPool;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A thread-safe map from 96-bit fingerprints to entries: 256 {@link EntryTable}s, each behind its
 * own lock. Native memory is touched only under a shard's lock, and closing takes each lock in
 * turn, so an operation either ends before memory is freed or throws.
 */
public final class ShardedMap implements AutoCloseable {
  public static final int[] NO_SIZES = {};

  private static final int WALK_BATCH = 1024;

  private final IndexMemory memory;
  private final boolean ownsMemory;
  private final SlotLayout layout;
  private final BufferPool<KeyBatch> batches = new BufferPool<>(KeyBatch::new);
  private final Shard[] shards = new Shard[EntryShape.SHARDS];

  /** Makes a map with memory of its own. */
  public ShardedMap(EntryShape shape) {
    this(shape, new IndexMemory(), true);
  }

  ShardedMap(EntryShape shape, IndexMemory memory, boolean ownsMemory) {
    this.memory = memory;
    this.ownsMemory = ownsMemory;
    this.layout = new SlotLayout(shape);
    for (int i = 0; i < shards.length; i++) {
      shards[i] = new Shard(new EntryTable(memory, layout));
    }
  }

  /** Something to do between inserts. */
  @FunctionalInterface
  public interface Step<E extends Exception> {
    void run() throws E;
  }

  /** Receives the entries of a walk. */
  @FunctionalInterface
  public interface Visitor {
    void visit(long high, int low, long count);
  }

  /** Counts references to a block if it is resident, and says whether it was. */
  public boolean countIfPresent(long high, int low, int tag, long count) {
    Shard shard = shards[EntryShape.shardOf(high)];
    synchronized (shard) {
      return shard.writable().countIfPresent(high, low, tag, count);
    }
  }

  /** Counts references to a block, and says whether it is new. */
  public boolean add(long high, int low, int tag, long count, int length, int[] sizes) {
    Shard shard = shards[EntryShape.shardOf(high)];
    synchronized (shard) {
      boolean added = shard.writable().add(high, low, tag, count, length, sizes);
      shard.size += added ? 1 : 0;
      return added;
    }
  }

  /**
   * Counts bare fingerprints, and returns how many were new. Going shard by shard takes each lock
   * once for many keys, and lets their cache misses overlap.
   *
   * @param isNew if not null, receives for each fingerprint whether it was new
   * @param afterGroup runs outside any lock, after each group of keys
   */
  public <E extends Exception> int addAll(
      long[] highs, int[] lows, int count, boolean @Nullable [] isNew, Step<E> afterGroup)
      throws E {
    Objects.checkFromIndexSize(0, count, Math.min(highs.length, lows.length));
    Objects.checkFromIndexSize(0, count, isNew == null ? count : isNew.length);
    table(0);
    KeyBatch keys = batches.take();
    int added = 0;
    for (int first = 0; first < count; first += KeyBatch.CAPACITY) {
      keys.sortByShard(highs, lows, first, Math.min(count - first, KeyBatch.CAPACITY));
      // Threads that went round in the same order would queue behind each other.
      int start = ThreadLocalRandom.current().nextInt(shards.length);
      int step = 2 * ThreadLocalRandom.current().nextInt(shards.length) + 1;
      for (int i = 0; i < shards.length; i++) {
        int shard = (start + i * step) % shards.length;
        for (int from = keys.start(shard); from < keys.end(shard); from += KeyBatch.GROUP) {
          int to = Math.min(keys.end(shard), from + KeyBatch.GROUP);
          added += addGroup(shards[shard], keys, from, to, isNew);
          afterGroup.run();
        }
      }
    }
    batches.give(keys);
    return added;
  }

  private static int addGroup(
      Shard shard, KeyBatch keys, int from, int to, boolean @Nullable [] isNew) {
    synchronized (shard) {
      EntryTable table = shard.writable();
      table.touch(keys, from, to);
      int added = 0;
      for (int i = from; i < to; i++) {
        boolean fresh = table.add(keys.highs[i], keys.lows[i], 0, 1, 1, NO_SIZES);
        added += fresh ? 1 : 0;
        if (isNew != null) {
          isNew[keys.origins[i]] = fresh;
        }
      }
      shard.size += added;
      return added;
    }
  }

  public long get(long high, int low) {
    Shard shard = shards[EntryShape.shardOf(high)];
    synchronized (shard) {
      return shard.table().get(high, low);
    }
  }

  public long size() {
    long size = 0;
    for (Shard shard : shards) {
      synchronized (shard) {
        shard.table();
        size += shard.size;
      }
    }
    return size;
  }

  public long nativeBytes() {
    table(0);
    return memory.allocatedBytes();
  }

  /** Walks an untagged map in key order. The visitor runs outside the locks, and may add. */
  public void forEach(Visitor visitor) {
    long[] batch = new long[3 * WALK_BATCH];
    for (int i = 0; i < shards.length; i++) {
      try (EntryTable.Cursor cursor = cursor(i)) {
        for (int filled = batch.length; filled == batch.length; ) {
          filled = fill(shards[i], cursor, batch);
          for (int at = 0; at < filled; at += 3) {
            visitor.visit(batch[at], (int) batch[at + 1], batch[at + 2]);
          }
        }
      }
    }
  }

  private static int fill(Shard shard, EntryTable.Cursor cursor, long[] batch) {
    synchronized (shard) {
      shard.table();
      int filled = 0;
      while (filled < batch.length && cursor.next()) {
        batch[filled++] = cursor.high;
        batch[filled++] = cursor.low;
        batch[filled++] = cursor.count;
      }
      return filled;
    }
  }

  /** A cursor that takes no lock: the caller keeps writers and {@link #close} away from it. */
  EntryTable.Cursor cursor(int shard) {
    return table(shard).new Cursor(shard);
  }

  EntryTable table(int shard) {
    synchronized (shards[shard]) {
      return shards[shard].table();
    }
  }

  /** Hands a shard's entries to the caller and leaves it empty, so that writers need not wait. */
  EntryTable detach(int number) {
    Shard shard = shards[number];
    synchronized (shard) {
      EntryTable full = shard.writable();
      shard.table = new EntryTable(memory, layout);
      shard.size = 0;
      return full;
    }
  }

  void seal() {
    for (Shard shard : shards) {
      synchronized (shard) {
        shard.sealed = true;
      }
    }
  }

  /** Read without the lock, so only a hint. */
  int pageCount(int shard) {
    EntryTable table = shards[shard].table;
    return table == null ? 0 : table.pageCount();
  }

  @Override
  public void close() {
    for (Shard shard : shards) {
      synchronized (shard) {
        shard.table = null;
      }
    }
    if (ownsMemory) {
      memory.close();
    }
  }

  /** The size lies beside the lock word, so that an insert dirties one shared cache line. */
  private static final class Shard {
    @Nullable EntryTable table;
    long size;
    boolean sealed;

    Shard(EntryTable table) {
      this.table = table;
    }

    EntryTable writable() {
      checkState(!sealed, "the map takes no more entries");
      return table();
    }

    EntryTable table() {
      if (table == null) {
        throw new IllegalStateException("the map is closed");
      }
      return table;
    }
  }
}
