package dev.dedupscan.internal.spark;

import com.google.common.collect.Iterators;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.index.RunWriter;
import dev.dedupscan.internal.core.index.SortedRun;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.figures.analysis.ReportFolds;
import dev.dedupscan.internal.figures.fold.ReportPlan;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** Merges and folds a range of fingerprints. */
final class FoldTask {
  /**
   * The key of the {@link ReducerResult}. Records with keys from 0 up are segments of runs, for
   * {@link SavedScanTransfer}.
   */
  static final long RESULT = -1;

  /** The key of {@link TaskSums}. */
  static final long FILE_SUMS = -2;

  private static final long MAX_HELD_BYTES = 16 * Sizes.MIB;

  private final TaskAttempt attempt;
  private final SpillArea spillArea;
  private final RunStore store;
  private final ReceivedRuns received;
  private final TaskSummary learned = new TaskSummary();
  private final List<Tuple2<Long, byte[]>> sums = new ArrayList<>();

  FoldTask(ClusterConfig config, Iterator<Tuple2<Integer, byte[]>> batches) throws IOException {
    Budget budget = config.budget();
    attempt = new TaskAttempt(config);
    spillArea = attempt.newSpillArea();
    store = budget.newRunStore(config.recording().shapes(), spillArea, FileOpener.REAL);
    received =
        new ReceivedRuns(store, budget.fanIn(), Math.min(MAX_HELD_BYTES, budget.totalBytes() / 4));
    while (batches.hasNext()) {
      Tuple2<Integer, byte[]> batch = batches.next();
      if (batch._1() == ShuffleRecords.SUMMARY) {
        learned.add(Serialization.unpack(batch._2(), TaskSummary.class));
      } else if (batch._1() >= ShuffleRecords.FILE_SUMS) {
        sums.add(new Tuple2<>(FILE_SUMS, batch._2()));
      } else {
        received.add(batch._1(), batch._2());
      }
    }
  }

  Iterator<Tuple2<Long, byte[]>> fold(ReportPlan reportPlan, List<Integer> shards, boolean save)
      throws IOException {
    ReportFolds folds = new ReportFolds(reportPlan);
    Map<Integer, SortedRun> runs = new HashMap<>();
    List<Iterator<Tuple2<Long, byte[]>>> output = new ArrayList<>();
    FileChannel merged =
        attempt.own(
            FileOpener.REAL.open(
                spillArea.newFile(),
                StandardOpenOption.CREATE_NEW,
                StandardOpenOption.READ,
                StandardOpenOption.WRITE));
    long end = 0;
    for (int shard : shards) {
      attempt.checkNotKilled();
      // The driver folds a scan with a catalogue.
      if (!reportPlan.recording().catalog()) {
        folds.addShard(received, shard);
      }
      for (int stream = 0; save && stream < reportPlan.recording().streams().size(); stream++) {
        try (EntryCursor cursor = received.open(stream, shard)) {
          SortedRun run = RunWriter.write(cursor, merged::write, end, store.buffers());
          int number = stream * EntryShape.SHARDS + shard;
          runs.put(number, run);
          output.add(SavedScanTransfer.segments(number, run, merged));
          end = run.end();
        }
      }
    }
    output.add(sums.iterator());
    ReducerResult result = new ReducerResult(folds, learned, runs);
    output.add(List.of(new Tuple2<>(RESULT, Serialization.pack(result))).iterator());
    return Iterators.concat(output.iterator());
  }

  static JavaRDD<byte[]> withKey(JavaPairRDD<Long, byte[]> output, long key) {
    return output.filter(pair -> pair._1() == key).values();
  }
}
