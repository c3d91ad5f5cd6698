package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.fold.ReportPlan;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.model.ProgressCounter;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.util.Parallel;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The final pass on one host: merges and folds the shards in parallel. */
public final class Analysis {
  private Analysis() {}

  public static ReportFolds fold(
      ScanSummary summary, EntrySource entries, Request request, int threads, ScanListener listener)
      throws IOException {
    ReportPlan outline =
        ReportPlan.of(
            summary.plan(),
            request,
            summary.volumeNames(),
            request.targets().isEmpty()
                ? new BitSet()
                : withoutShortBlocks(summary.plan(), entries));
    List<ReportFolds> folds = new ArrayList<>();
    for (int i = 0; i < Math.min(threads, EntryShape.SHARDS); i++) {
      folds.add(new ReportFolds(outline));
    }
    ProgressCounter steps =
        new ProgressCounter(Progress.Phase.MERGING, EntryShape.SHARDS, listener);
    Parallel.run(
        threads,
        EntryShape.SHARDS,
        (thread, shard) -> {
          folds.get(thread).addShard(entries, shard);
          steps.step();
        });
    for (ReportFolds other : folds.subList(1, folds.size())) {
      folds.get(0).merge(other);
    }
    return folds.get(0);
  }

  /** Tallies sort before every digest, so this reads only the head of each stream. */
  private static BitSet withoutShortBlocks(ScanPlan plan, EntrySource entries) throws IOException {
    BitSet cuts = new BitSet();
    for (int cut = 0; cut < plan.cuts().size(); cut++) {
      cuts.set(cut);
      try (EntryCursor head = entries.open(cut, EntryShape.shardOf(BlockKind.EMPTY_HIGH))) {
        while (head.next() && head.high == BlockKind.EMPTY_HIGH) {
          if (Tally.of(head.high, head.low) == Tally.SHORT_BLOCKS) {
            cuts.clear(cut);
          }
        }
      }
    }
    return cuts;
  }
}
