package dev.dedupscan.internal.figures.fold;

import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.model.ProgressCounter;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.Threads;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Sums something over the shards of a scan. Each thread or cluster task has a fold of its own, and
 * the merged result must not depend on how the shards were divided among them.
 */
public interface ShardFold<F extends ShardFold<F>> {
  /** Folds may take this much of what the JVM is allowed on top of the memory budget. */
  long BEYOND_BUDGET_BYTES = 32L * Sizes.MIB;

  void addShard(EntrySource entries, int shard) throws IOException;

  void merge(F other);

  /** About how much of the heap it takes. */
  long heapBytes();

  /**
   * The heap that folds may take, given the part of the memory budget that nothing else is using.
   */
  static long allowance(long spareBytes) {
    return Math.min(
        Runtime.getRuntime().maxMemory() / 4, BEYOND_BUDGET_BYTES + Math.max(0, spareBytes));
  }

  /** Folds all shards in parallel, on as many threads as have room for a fold. */
  static <F extends ShardFold<F>> F run(
      EntrySource entries, Supplier<F> newFold, int threads, long spareBytes, ScanListener listener)
      throws IOException {
    F total = newFold.get();
    long fitting = allowance(spareBytes) / Math.max(1, total.heapBytes());
    List<F> folds = new ArrayList<>(List.of(total));
    while (folds.size() < Math.min(fitting, Math.min(threads, EntryShape.SHARDS))) {
      folds.add(newFold.get());
    }
    ProgressCounter progress =
        new ProgressCounter(Progress.Phase.MERGING, EntryShape.SHARDS, listener);
    Threads.runAll(
        folds.size(),
        EntryShape.SHARDS,
        (thread, shard) -> {
          folds.get(thread).addShard(entries, shard);
          progress.step();
        });
    for (F other : folds.subList(1, folds.size())) {
      total.merge(other);
    }
    return total;
  }
}
