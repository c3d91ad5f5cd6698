package dev.dedupscan.internal.index;

import static com.google.common.base.Preconditions.checkState;

import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Threads;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * Several maps under one memory budget, with what does not fit in sorted runs on disk.
 *
 * <p>The thread whose insert passes the budget detaches the largest shard and writes it out. Memory
 * is freed only after that write, so other threads that insert meanwhile spill a shard too. Nothing
 * is read back before the final merge, so an insert costs the same however much has been spilled.
 *
 * <p>Inserts are thread-safe, and safe against {@link #close}. Cursors and {@link #flush} need the
 * inserts to have paused.
 */
public final class SpillingIndex implements EntrySource, AutoCloseable {
  private final IndexMemory memory = new IndexMemory();
  private final ShardedMap[] maps;
  private final RunStore store;
  private final long budgetBytes;

  /** Held for reading while native memory is in use outside any shard's lock. */
  private final ReentrantReadWriteLock alive = new ReentrantReadWriteLock();

  /** Why a detached shard never reached the disk. Its entries are gone, so no walk may follow. */
  private volatile @Nullable Throwable loss;

  public SpillingIndex(RunStore store, long budgetBytes) {
    this.store = store;
    this.budgetBytes = budgetBytes;
    this.maps = new ShardedMap[store.shapes().size()];
    for (int i = 0; i < maps.length; i++) {
      maps[i] = new ShardedMap(store.shapes().get(i), memory, false);
    }
  }

  public RunStore store() {
    return store;
  }

  public long nativeBytes() {
    return memory.allocatedBytes();
  }

  /** Counts references to a block if it is in memory, and says whether it was. */
  public boolean countIfResident(int stream, long high, int low, int tag, long count)
      throws IOException {
    boolean resident = maps[stream].countIfPresent(high, low, tag, count);
    if (resident) {
      keepBudget();
    }
    return resident;
  }

  public void add(int stream, long high, int low, int tag, long count, int length, int[] sizes)
      throws IOException {
    maps[stream].add(high, low, tag, count, length, sizes);
    keepBudget();
  }

  /** Counts the first {@code count} of these bare fingerprints. */
  public void addAll(int stream, long[] highs, int[] lows, int count) throws IOException {
    maps[stream].addAll(highs, lows, count, null, this::keepBudget);
  }

  private void keepBudget() throws IOException {
    if (memory.usedBytes() > budgetBytes) {
      spillLargestShard();
    }
  }

  private void spillLargestShard() throws IOException {
    int largest = 0;
    int mostPages = 0;
    for (int i = 0; i < maps.length * EntryShape.SHARDS; i++) {
      int pages = maps[i / EntryShape.SHARDS].pageCount(i % EntryShape.SHARDS);
      if (pages > mostPages) {
        largest = i;
        mostPages = pages;
      }
    }
    int stream = largest / EntryShape.SHARDS;
    int shard = largest % EntryShape.SHARDS;
    alive.readLock().lock();
    try {
      EntryTable table = maps[stream].detach(shard);
      try {
        store.append(stream, shard, table.new Cursor(shard));
      } catch (IOException | RuntimeException | Error e) {
        loss = e;
        throw e;
      }
      table.clear();
    } finally {
      alive.readLock().unlock();
    }
  }

  /** Refuses further inserts, and waits for those under way. Cursors are then safe from any. */
  public void seal() {
    alive.writeLock().lock();
    try {
      for (ShardedMap map : maps) {
        map.seal();
      }
    } finally {
      alive.writeLock().unlock();
    }
  }

  /** Writes the references that have been counted since the last flush. */
  public void flush(int threads) throws IOException {
    Threads.runAll(
        threads,
        maps.length * EntryShape.SHARDS,
        (thread, i) -> flush(i / EntryShape.SHARDS, i % EntryShape.SHARDS));
  }

  private void flush(int stream, int shard) throws IOException {
    alive.readLock().lock();
    try {
      checkWhole();
      store.append(stream, shard, maps[stream].cursor(shard));
      maps[stream].table(shard).forgetCounts();
    } finally {
      alive.readLock().unlock();
    }
  }

  private void checkWhole() throws IOException {
    Throwable cause = loss;
    if (cause != null) {
      throw new IOException("the index has lost entries: " + Failures.reason(cause), cause);
    }
  }

  /** Until the cursor is closed, by the thread that opened it, {@link #close} waits. */
  @Override
  public EntryCursor open(int stream, int shard) throws IOException {
    alive.readLock().lock();
    try {
      checkWhole();
      EntryTable table = maps[stream].table(shard);
      List<EntryCursor> cursors = store.open(stream, shard);
      cursors.add(
          0,
          table.new Cursor(shard) {
            @Override
            public void close() {
              super.close();
              alive.readLock().unlock();
            }
          });
      return MergeCursor.of(cursors, store.shapes().get(stream).codecs());
    } catch (IOException | RuntimeException | Error e) {
      alive.readLock().unlock();
      throw e;
    }
  }

  @Override
  public void close() {
    checkState(
        alive.getReadHoldCount() == 0, "the index cannot be closed from inside a walk over it");
    alive.writeLock().lock();
    try {
      for (ShardedMap map : maps) {
        map.close();
      }
      memory.close();
    } finally {
      alive.writeLock().unlock();
    }
  }
}
