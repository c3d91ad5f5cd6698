package dev.dedupscan.internal.core.index;

import static com.google.common.base.Preconditions.checkState;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.util.BufferPool;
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

  /** These lie apart from the locks, whose cache lines move from core to core. */
  private final @Nullable EntryTable[] tables = new EntryTable[EntryShape.SHARDS];

  /** Makes a map with memory of its own. */
  public ShardedMap(EntryShape shape) {
    this(shape, new IndexMemory(), true);
  }

  ShardedMap(EntryShape shape, IndexMemory memory, boolean ownsMemory) {
    this.memory = memory;
    this.ownsMemory = ownsMemory;
    this.layout = new SlotLayout(shape);
    for (int i = 0; i < shards.length; i++) {
      shards[i] = new Shard(i);
    }
    for (int i = 0; i < shards.length; i++) {
      tables[i] = new EntryTable(memory, layout);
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
      return writable(shard).countIfPresent(high, low, tag, count);
    }
  }

  /** Counts references to a block, and says whether it is new. */
  public boolean add(long high, int low, int tag, long count, int length, int[] sizes) {
    Shard shard = shards[EntryShape.shardOf(high)];
    synchronized (shard) {
      EntryTable table = writable(shard);
      if (shard.log != null) {
        shard.log.add(high, low);
        return false;
      }
      boolean added = table.add(high, low, tag, count, length, sizes);
      shard.size += added ? 1 : 0;
      return added;
    }
  }

  /**
   * Finds the places of keys in any shards. It takes no lock, so the caller keeps {@link #close}
   * away.
   */
  void lookUp(Lookups keys) {
    for (int i = 0; i < keys.count; i++) {
      open(EntryShape.shardOf(keys.highs[i])).descend(keys, i);
    }
    keys.fetch(memory.pages, layout.page);
  }

  boolean countIfPresent(Lookups keys, int i, int tag) {
    Shard shard = shards[EntryShape.shardOf(keys.highs[i])];
    synchronized (shard) {
      return writable(shard).countIfPresent(keys, i, tag);
    }
  }

  void add(Lookups keys, int i, int tag, int length, int[] sizes) {
    Shard shard = shards[EntryShape.shardOf(keys.highs[i])];
    synchronized (shard) {
      shard.size += writable(shard).add(keys, i, tag, length, sizes) ? 1 : 0;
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
        for (int from = keys.start(shard); from < keys.end(shard); from += Lookups.CAPACITY) {
          int to = Math.min(keys.end(shard), from + Lookups.CAPACITY);
          added += addGroup(shards[shard], keys, from, to, isNew);
          afterGroup.run();
        }
      }
    }
    batches.give(keys);
    return added;
  }

  private int addGroup(Shard shard, KeyBatch keys, int from, int to, boolean @Nullable [] isNew) {
    synchronized (shard) {
      EntryTable table = writable(shard);
      KeyLog log = shard.log;
      if (log != null) {
        for (int i = from; i < to; i++) {
          log.add(keys.highs[i], keys.lows[i]);
        }
        return 0;
      }
      Lookups group = keys.group;
      group.clear();
      for (int i = from; i < to; i++) {
        table.descend(group, group.add(keys.highs[i], keys.lows[i]));
      }
      group.fetch(memory.pages, layout.page);
      int added = 0;
      for (int i = from; i < to; i++) {
        boolean fresh = table.add(group, i - from, 0, 1, NO_SIZES);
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
      return open(shard.number).get(high, low);
    }
  }

  public long size() {
    long size = 0;
    for (Shard shard : shards) {
      synchronized (shard) {
        open(shard.number);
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

  private int fill(Shard shard, EntryTable.Cursor cursor, long[] batch) {
    synchronized (shard) {
      open(shard.number);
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
      return open(shard);
    }
  }

  /** What a shard held. */
  record Detached(EntryTable table, @Nullable KeyLog log) {}

  /**
   * Hands a shard's entries to the caller and leaves it empty, so that writers need not wait.
   *
   * @param logNext whether further keys are only logged, which suits single references to bare keys
   */
  Detached detach(int number, boolean logNext) {
    Shard shard = shards[number];
    synchronized (shard) {
      Detached full = new Detached(open(shard.number), shard.log);
      tables[shard.number] = new EntryTable(memory, layout);
      shard.log = logNext ? new KeyLog(memory.pages) : null;
      shard.size = 0;
      return full;
    }
  }

  boolean isLogged(int shard) {
    synchronized (shards[shard]) {
      return shards[shard].log != null;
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
  boolean hasLongLists(int shard) {
    EntryTable table = tables[shard];
    return table != null && table.hasLongLists();
  }

  /** Read without the lock, so only a hint. */
  int pageCount(int shard) {
    EntryTable table = tables[shard];
    KeyLog log = shards[shard].log;
    return (table == null ? 0 : table.pageCount()) + (log == null ? 0 : log.pageCount);
  }

  @Override
  public void close() {
    for (Shard shard : shards) {
      synchronized (shard) {
        tables[shard.number] = null;
      }
    }
    if (ownsMemory) {
      memory.close();
    }
  }

  @GuardedBy("shard")
  private EntryTable writable(Shard shard) {
    checkState(!shard.sealed, "the map takes no more entries");
    return open(shard.number);
  }

  private EntryTable open(int shard) {
    EntryTable table = tables[shard];
    if (table == null) {
      throw new IllegalStateException("the map is closed");
    }
    return table;
  }

  /** A lock, with the size beside it, so that an insert dirties one shared cache line. */
  @SuppressWarnings("UnusedVariable") // The padding is never read.
  private static final class Shard {
    final int number;

    @Nullable KeyLog log;

    long size;

    @GuardedBy("this")
    boolean sealed;

    // These keep the next lock out of this one's cache line.
    long pad1;
    long pad2;
    long pad3;
    long pad4;
    long pad5;
    long pad6;

    Shard(int number) {
      this.number = number;
    }
  }
}
