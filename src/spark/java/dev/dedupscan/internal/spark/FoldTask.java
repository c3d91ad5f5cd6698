package dev.dedupscan.internal.spark;

import com.google.common.collect.Iterators;
import dev.dedupscan.internal.analysis.Folds;
import dev.dedupscan.internal.analysis.Outline;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.Run;
import dev.dedupscan.internal.index.RunStore;
import dev.dedupscan.internal.index.RunWriter;
import dev.dedupscan.internal.index.SpillArea;
import dev.dedupscan.internal.scan.Budget;
import dev.dedupscan.internal.util.Disk;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import scala.Tuple2;

/** Merges and folds a range of fingerprints. */
final class FoldTask {
  /** The key of the {@link Outcome}. All other records are pieces of runs, for {@link Saving}. */
  static final long OUTCOME = -1;

  private static final long MAX_HELD_BYTES = 16 * Sizes.MIB;

  private final Attempt attempt;
  private final SpillArea spillArea;
  private final RunStore store;
  private final Inbox inbox;
  private final Account account = new Account();

  FoldTask(Job job, Iterator<Tuple2<Integer, byte[]>> batches) throws IOException {
    Budget budget = job.budget();
    attempt = new Attempt(job);
    spillArea = attempt.newSpillArea();
    store = budget.newRunStore(job.plan(), spillArea, Disk.REAL);
    inbox = new Inbox(store, budget.fanIn(), Math.min(MAX_HELD_BYTES, budget.totalBytes() / 4));
    while (batches.hasNext()) {
      Tuple2<Integer, byte[]> batch = batches.next();
      if (batch._1() == Batches.ACCOUNT) {
        account.add(Wire.parse(new String(batch._2(), StandardCharsets.UTF_8), Account.class));
      } else {
        inbox.add(batch._1(), batch._2());
      }
    }
  }

  Iterator<Tuple2<Long, byte[]>> fold(Outline outline, List<Integer> shards, boolean save)
      throws IOException {
    Folds folds = new Folds(outline);
    Map<Integer, Run> runs = new HashMap<>();
    List<Iterator<Tuple2<Long, byte[]>>> output = new ArrayList<>();
    FileChannel merged =
        attempt.own(
            FileChannel.open(
                spillArea.newFile(),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE));
    long end = 0;
    for (int shard : shards) {
      attempt.checkNotKilled();
      folds.addShard(inbox, shard);
      for (int stream = 0; save && stream < outline.plan().streams(); stream++) {
        try (EntryCursor cursor = inbox.open(stream, shard)) {
          Run run = RunWriter.write(cursor, merged::write, end, store.buffers());
          int number = stream * EntryShape.SHARDS + shard;
          runs.put(number, run);
          output.add(Saving.pieces(number, run, merged));
          end = run.end();
        }
      }
    }
    Outcome outcome = new Outcome(folds, Wire.json(account), runs);
    output.add(List.of(new Tuple2<>(OUTCOME, Wire.pack(outcome))).iterator());
    return Iterators.concat(output.iterator());
  }
}
