package dev.dedupscan.internal.spark;

import com.google.common.collect.AbstractIterator;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.engine.Engine;
import dev.dedupscan.internal.engine.ReadProgress;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.RunStore;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.SplitMix;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.TaskKilledException;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** Reads slices into an index of its own, and yields that as {@link ShuffleRecords}. */
final class ScanTask extends AbstractIterator<Tuple2<Integer, byte[]>> {
  private static final long POLL_MILLIS = 200;

  private final ClusterConfig job;
  private final TaskAttempt attempt;
  private final SpillingIndex index;
  private final TaskSummary account = new TaskSummary();
  private final int runs;
  private int run;
  private @Nullable EntryCursor cursor;

  ScanTask(ClusterConfig job, Iterator<String> slices) throws IOException {
    this.job = job;
    this.attempt = new TaskAttempt(job);
    this.runs = job.plan().streams() * EntryShape.SHARDS;
    RunStore store = job.budget().newRunStore(job.plan(), attempt.newSpillArea(), FileOpener.REAL);
    this.index = attempt.own(new SpillingIndex(store, job.budget().indexBytes()));
    attempt.<Closeable>own(this::closeCursor);

    List<FileRange> sorted = new ArrayList<>();
    slices.forEachRemaining(json -> sorted.add(Serialization.parse(json, FileRange.class)));
    sorted.sort(FileRange.ORDER);
    read(sorted);
  }

  private void read(List<FileRange> slices) throws IOException {
    Findings findings = TaskSummary.newFindings();
    try (Engine engine =
        new Engine(
            job.plan(),
            job.budget(),
            index,
            findings,
            ReadProgress.NONE,
            SplitMix.of(job.label()))) {
      try {
        feed(engine, slices, findings);
      } finally {
        engine.throwIfFailed();
      }
      while (!engine.awaitEnd(POLL_MILLIS)) {
        attempt.checkNotKilled();
      }
      engine.throwIfFailed();
      if (!engine.isComplete()) {
        throw new TaskKilledException();
      }
    }
    account.addCounts(findings.summary());
    account.spilledBytes = index.store().writtenBytes();
    LoadedCodecs.versions(job.plan()).forEach(account::addCodec);
  }

  private void feed(Engine engine, List<FileRange> slices, Findings findings) throws IOException {
    Storages storages = new Storages(job.hadoop().value(), findings);
    FileRange previous = null;
    for (FileRange slice : slices) {
      attempt.checkNotKilled();
      boolean repeat = previous != null && slice.sameRange(previous);
      if (previous == null || !repeat || slice.volume() != previous.volume()) {
        Storage storage = storages.of(slice.file().item().uri());
        Input input = new RetryingOpener(slice, job, repeat, storage, attempt, account).input();
        engine.add(input, slice.from(), slice.to());
      } else if (slice.from() == 0) {
        findings.skip(Findings.Skip.REPEAT);
      }
      previous = slice;
    }
    engine.endInput();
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
    return run++ == runs
        ? new Tuple2<>(
            ShuffleRecords.ACCOUNT, Serialization.json(account).getBytes(StandardCharsets.UTF_8))
        : endOfData();
  }

  private void closeCursor() throws IOException {
    EntryCursor closing = cursor;
    cursor = null;
    if (closing != null) {
      closing.close();
    }
  }
}
