package dev.dedupscan.internal.spark;

import com.google.common.collect.AbstractIterator;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.RunStore;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.scan.Engine;
import dev.dedupscan.internal.scan.Ledger;
import dev.dedupscan.internal.source.Findings;
import dev.dedupscan.internal.source.Input;
import dev.dedupscan.internal.util.Disk;
import dev.dedupscan.internal.util.Mix;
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

/** Reads slices into an index of its own, and yields that as {@link Batches}. */
final class ScanTask extends AbstractIterator<Tuple2<Integer, byte[]>> {
  private static final long POLL_MILLIS = 200;

  private final Job job;
  private final Attempt attempt;
  private final SpillingIndex index;
  private final Account account = new Account();
  private final int runs;
  private int run;
  private @Nullable EntryCursor cursor;

  ScanTask(Job job, Iterator<String> slices) throws IOException {
    this.job = job;
    this.attempt = new Attempt(job);
    this.runs = job.plan().streams() * EntryShape.SHARDS;
    RunStore store = job.budget().newRunStore(job.plan(), attempt.newSpillArea(), Disk.REAL);
    this.index = attempt.own(new SpillingIndex(store, job.budget().indexBytes()));
    attempt.<Closeable>own(this::closeCursor);

    List<Slice> sorted = new ArrayList<>();
    slices.forEachRemaining(json -> sorted.add(Wire.parse(json, Slice.class)));
    sorted.sort(Slice.ORDER);
    read(sorted);
  }

  private void read(List<Slice> slices) throws IOException {
    Findings findings = Account.newFindings();
    try (Engine engine =
        new Engine(job.plan(), job.budget(), index, findings, Ledger.NONE, Mix.of(job.label()))) {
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

  private void feed(Engine engine, List<Slice> slices, Findings findings) throws IOException {
    Storages storages = new Storages(job.hadoop().value(), findings);
    Slice previous = null;
    for (Slice slice : slices) {
      attempt.checkNotKilled();
      boolean repeat = previous != null && slice.sameRange(previous);
      if (previous == null || !repeat || slice.volume() != previous.volume()) {
        Storage storage = storages.of(slice.file().item().uri());
        Input input = new WatchedSlice(slice, job, repeat, storage, attempt, account).input();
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
        Batches.Packed batch = Batches.pack(cursor, index.store().buffers());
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
        ? new Tuple2<>(Batches.ACCOUNT, Wire.json(account).getBytes(StandardCharsets.UTF_8))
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
