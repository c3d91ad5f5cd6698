package dev.dedupscan;

import static com.google.common.base.Preconditions.checkState;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.index.ShardedMap;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.index.SpillingIndex;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts any number of 96-bit fingerprints in fixed memory, by spilling sorted runs to disk. Unlike
 * {@link FingerprintMap} it cannot tell whether a fingerprint is new until {@link #finish}.
 *
 * <p>Thread-safe, but an add that races with {@link #finish} may throw. After {@link #close}, all
 * methods throw {@link IllegalStateException}.
 */
public final class FingerprintCounter implements Closeable {
  private final SpillArea spillArea;
  private final SpillingIndex index;
  private final int threads;
  private volatile State state = State.COUNTING;
  private long size;

  private enum State {
    COUNTING,
    FINISHED,
    FAILED,
    CLOSED
  }

  /**
   * Makes an empty counter.
   *
   * @param memoryBytes the budget for the map and for merging, at least 16 MiB
   * @param spillDirectories where runs go, in turn; with none, a directory on a real disk is found
   */
  public FingerprintCounter(long memoryBytes, Path... spillDirectories) {
    Budget budget = Budget.forCounting(memoryBytes, Budget.defaultThreads());
    threads = budget.threads();
    spillArea = new SpillArea(List.of(spillDirectories), warning -> {});
    spillArea.clearAbandoned(warning -> {});
    RunStore store = budget.newRunStore(List.of(EntryShape.BARE), spillArea, FileOpener.REAL);
    index = SpillingIndex.forCounting(store, budget.indexBytes());
  }

  /**
   * Counts a fingerprint, given as its first 64 and last 32 bits. A failure is final, and an
   * interrupt during a spill is one.
   */
  public void add(long high, int low) throws IOException {
    require(State.COUNTING);
    try {
      index.add(0, high, low, 0, 1, 1, ShardedMap.NO_SIZES);
    } catch (IOException | OutOfMemoryError e) {
      state = State.FAILED;
      throw e;
    }
  }

  /**
   * Counts the first {@code count} fingerprints of two parallel arrays. Batches of a few thousand
   * go in much faster than single adds.
   */
  public void addAll(long[] highs, int[] lows, int count) throws IOException {
    require(State.COUNTING);
    try {
      index.addAll(0, highs, lows, count);
    } catch (IOException | OutOfMemoryError e) {
      state = State.FAILED;
      throw e;
    }
  }

  /** Ends the counting, and merges the runs, shards in parallel, to learn the size. */
  public synchronized void finish() throws IOException {
    require(State.COUNTING);
    state = State.FAILED;
    index.seal();
    AtomicLong distinct = new AtomicLong();
    Threads.runAll(
        threads,
        EntryShape.SHARDS,
        (thread, shard) -> {
          try (EntryCursor cursor = index.open(0, shard)) {
            distinct.addAndGet(cursor.skipToEnd());
          }
        });
    size = distinct.get();
    state = State.FINISHED;
  }

  /** Returns the number of distinct fingerprints, after {@link #finish}. */
  public long size() {
    require(State.FINISHED);
    return size;
  }

  /** Visits every fingerprint in key order, after {@link #finish}. */
  public synchronized void forEach(FingerprintVisitor visitor) throws IOException {
    require(State.FINISHED);
    for (int shard = 0; shard < EntryShape.SHARDS; shard++) {
      try (EntryCursor cursor = index.open(0, shard)) {
        while (cursor.next()) {
          visitor.visit(cursor.high, cursor.low, cursor.count);
        }
      }
    }
  }

  /** Returns the bytes that have been spilled to disk. */
  public long spilledBytes() {
    checkState(state != State.CLOSED, "the counter is closed");
    return index.store().writtenBytes();
  }

  private void require(State needed) {
    State now = state;
    if (now != needed) {
      throw new IllegalStateException(
          switch (now) {
            case COUNTING -> "call finish() first";
            case FINISHED -> "the counter has finished";
            case FAILED -> "the counter is finishing or has failed";
            case CLOSED -> "the counter is closed";
          });
    }
  }

  /** Frees the native memory and removes the spill files. */
  @Override
  public synchronized void close() throws IOException {
    index.close();
    state = State.CLOSED;
    spillArea.close();
  }
}
