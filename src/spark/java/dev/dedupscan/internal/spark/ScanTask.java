package dev.dedupscan.internal.spark;

import com.google.common.collect.AbstractIterator;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.index.SpillingIndex;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.run.engine.Engine;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Reads file ranges into an index of its own, and yields that as {@link ShuffleRecords}. */
final class ScanTask extends AbstractIterator<Tuple2<Integer, byte[]>> {

  private final ClusterConfig config;
  private final TaskAttempt attempt;
  private final SpillingIndex index;
  private final TaskSummary learned = new TaskSummary();
  private final TaskSums sums = new TaskSums();
  private final int runs;
  private int run;
  private @Nullable EntryCursor cursor;

  ScanTask(ClusterConfig config, Iterator<String> ranges) throws IOException {
    this.config = config;
    this.attempt = new TaskAttempt(config);
    this.runs = config.recording().runCount();
    RunStore store =
        config
            .budget()
            .newRunStore(config.recording().shapes(), attempt.newSpillArea(), FileOpener.REAL);
    this.index = attempt.own(new SpillingIndex(store, config.budget().indexBytes()));
    attempt.<Closeable>own(this::closeCursor);

    List<FileRange> sorted = new ArrayList<>();
    ranges.forEachRemaining(json -> sorted.add(Serialization.parse(json, FileRange.class)));
    sorted.sort(FileRange.ORDER);
    read(sorted);
  }

  private void read(List<FileRange> ranges) throws IOException {
    Findings findings = learned.findings;
    try (Engine engine =
        new Engine(
            config.recording(),
            config.budget(),
            index,
            findings,
            new ChunkStarts(config.recording().cuts()),
            sums,
            SplitMix.of(config.label()))) {
      try {
        feed(engine, ranges, findings);
      } finally {
        engine.throwIfFailed();
      }
      engine.finish(attempt::checkNotKilled);
      if (!engine.isComplete()) {
        throw new TaskKilledException();
      }
    }

    learned.spilledBytes = index.store().writtenBytes();
    LoadedCodecs.versions(config.recording()).forEach(learned::addCodec);
  }

  private void feed(Engine engine, List<FileRange> ranges, Findings findings) throws IOException {
    TaskInputs inputs = new TaskInputs(config, attempt, findings, ranges);
    FileRange previous = null;
    for (FileRange range : ranges) {
      attempt.checkNotKilled();
      boolean alias = previous != null && range.sameRange(previous);
      if (config.isTooSmall(range.file())) {
        if (!range.file().ownBytes()) {
          findings.skip(Findings.Skip.TOO_SMALL);
        }
      } else if (previous == null || !alias || range.volume() != previous.volume()) {
        Input.Range input = inputs.of(range, alias);
        if (input != null) {
          engine.add(input);
        }
        if (range.from() == 0 && range.to() > 0) {
          range.file().addTo(learned.marks, config);
        }
      }
      if (alias
          && range.from() == 0
          && !range.file().ownBytes()
          && !config.isTooSmall(range.file())) {
        findings.skip(Findings.Skip.REACHED_TWICE);
      }
      previous = range;
    }
  }

  @Override
  protected @Nullable Tuple2<Integer, byte[]> computeNext() {
    try {
      while (run < runs) {
        attempt.checkNotKilled();
        int key = run;
        if (cursor == null) {
          cursor = index.open(run / EntryShape.SHARDS, run % EntryShape.SHARDS);
        }
        ShuffleRecords.Packed batch = ShuffleRecords.pack(cursor, index.store().buffers());
        if (batch == null || batch.last()) {
          closeCursor();
          run++;
        }
        if (batch != null) {
          return new Tuple2<>(key, batch.bytes().toByteArray());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return switch (run++ - runs) {
      case 0 -> new Tuple2<>(ShuffleRecords.SUMMARY, Serialization.pack(learned));
      case 1 ->
          config.recording().catalog()
              ? new Tuple2<>(ShuffleRecords.FILE_SUMS + TaskContext.getPartitionId(), sums.pack())
              : endOfData();
      default -> endOfData();
    };
  }

  private void closeCursor() throws IOException {
    EntryCursor closing = cursor;
    cursor = null;
    if (closing != null) {
      closing.close();
    }
  }
}
