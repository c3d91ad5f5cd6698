package dev.dedupscan.internal.session;

import static com.google.common.base.Preconditions.checkState;

import dev.dedupscan.internal.analysis.ReportFolds;
import dev.dedupscan.internal.engine.Engine;
import dev.dedupscan.internal.engine.StreamSplitter;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.findings.Notes;
import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.saved.SavedScanWriter;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.util.SplitMix;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Progress;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A scan that reads everything into an index, and may keep checkpoints. */
public final class ScanSession extends Session {
  private final Workspace workspace;
  private final Origin start;
  private final Engine engine;
  private final InputFeeder feeder;
  private final Retraction retraction;

  /** Input ends once the walk has ended and the caller, who may open sinks, wants the result. */
  private final AtomicInteger suppliers = new AtomicInteger(2);

  private boolean ownerDone;
  private volatile boolean complete;
  private boolean saveFailed;
  private @Nullable ScanSummary summary;

  private ScanSession(ScanConfig config, ScanListener listener) throws IOException {
    super(config, listener);
    workspace = new Workspace(config, spillArea, listener);
    try {
      start = workspace.resumed == null ? newOrigin() : workspace.resumed;
      long seed = SplitMix.of(label(start));

      ScanPlan plan = config.plan();
      engine =
          new Engine(
              plan, config.budget(), workspace.index, workspace.read, workspace.journal, seed);
      retraction = new Retraction(this, workspace, seed);
      feeder = new InputFeeder(this, workspace, engine, retraction);
    } catch (IOException | RuntimeException | Error e) {
      try (spillArea;
          workspace) {
        throw e;
      }
    }
  }

  public static ScanSession start(ScanConfig config, ScanListener listener) throws IOException {
    ScanSession session = new ScanSession(config, listener);
    session.feeder.start();
    session.supervise();
    return session;
  }

  /** Opens a stream that the caller fills. */
  public StreamSplitter open(String name) throws IOException {
    throwIfFailed();
    checkState(
        workspace.checkpoint == null,
        "a sink cannot resume, so a scan with a checkpoint takes none");
    return engine.openStream(
        config.plan().volumes() ? workspace.volumes.idOf(name) : 0, SplitMix.of(name));
  }

  void supplierDone() {
    if (suppliers.decrementAndGet() == 0) {
      engine.endInput();
    }
  }

  @Override
  public void stop() {
    // The engine goes first, so that the feeder's threads take their exceptions for a stop.
    engine.stop();
    super.stop();
  }

  /** The engine also stops by itself, when it fails or a sink's thread is interrupted. */
  @Override
  public boolean isStopped() {
    return super.isStopped() || engine.isStopped() && !engine.isComplete();
  }

  @Override
  public void throwIfFailed() throws IOException {
    engine.throwIfFailed();
    super.throwIfFailed();
  }

  @Override
  void work() throws IOException {
    while (!engine.awaitEnd(config.schedule().interval().toMillis())) {
      checkpoint();
    }

    throwIfFailed();
    if (!engine.isComplete() || !retraction.isEmpty()) {
      checkpoint();
    }
    engine.close();
    complete = engine.isComplete() && retraction.run();
  }

  @Override
  Progress progress() {
    InputSummary read = workspace.read.summary();
    return new Progress(
        Progress.Phase.READING, read.bytes() + read.unreadableBytes(), feeder.totalBytes());
  }

  private void checkpoint() throws IOException {
    if (workspace.checkpoint != null) {
      workspace.checkpoint.commit(
          engine,
          workspace.index,
          config.budget().threads(),
          () -> origin(workspace.read),
          this::lastingFindings,
          workspace.volumes,
          feeder::mayHaveCountedParts);
    }
  }

  /** The findings that a checkpoint keeps. The next run's walk makes the others again. */
  private Findings lastingFindings() {
    Findings lasting = new Findings().add(workspace.read);
    workspace.walked.notes().forEach((text, kind) -> lasting.note(kind, text));
    return lasting;
  }

  private Origin origin(Findings findings) {
    return origin(start, findings.summary().bytes(), workspace.index.store().writtenBytes());
  }

  @Override
  void awaitEnd(Task next) throws IOException {
    if (!ownerDone) {
      ownerDone = true;
      supplierDone();
    }
    super.awaitEnd(next);
  }

  /** Waits for the scan to end, for a caller that folds the entries itself. */
  public synchronized ScanSummary awaitSummary() throws IOException {
    awaitEnd(() -> summary = summarize());
    return Objects.requireNonNull(summary);
  }

  private ScanSummary summarize() {
    Findings all = new Findings().add(workspace.walked).add(workspace.read).add(workspace.thisRun);
    List<String> volumes = retraction.withoutRetracted(workspace.volumes.names());
    ScanSummary.Part part = new ScanSummary.Part(origin(all), volumes, feeder.marks.marks());
    Report.Status status = ScanSummary.statusOf(complete, all.summary());
    return new ScanSummary(config.plan(), config.request(), status, all, List.of(part));
  }

  /** The scan's entries, once it has ended. */
  public EntrySource entries() {
    return retraction;
  }

  @Override
  Report makeReport() throws IOException {
    if (!complete) {
      feeder.noteUnfinished();
    }
    ScanSummary read = summarize();
    ReportFolds folds;
    try {
      folds =
          ReportFolds.run(read, entries(), config.request(), config.budget().threads(), listener);
    } catch (DamagedFileException e) {
      throw workspace.checkpoint == null ? e : workspace.checkpoint.withRemedy(e);
    }
    // The time of the final merge belongs to the scan.
    ScanSummary.Part part = read.parts().get(0);
    part = new ScanSummary.Part(origin(read.findings()), part.volumes(), part.fileMarks());
    summary =
        new ScanSummary(read.plan(), read.request(), read.status(), read.findings(), List.of(part));
    Notes notes = new Notes();
    if (!complete && workspace.checkpoint != null) {
      notes.add(NoteKind.RESUMABLE, "Run the same command again to go on from the checkpoint.");
    }
    return folds.report(summary, notes);
  }

  /** Finishes the scan and saves it. After a failure it may be tried again, with another file. */
  public synchronized void save(Path file) throws IOException {
    finish();
    saveFailed = true;
    SavedScanWriter.write(
        file, Objects.requireNonNull(summary), entries(), config.budget(), config.disk(), listener);
    saveFailed = false;
  }

  /** The checkpoint is removed only if nothing could still be lost with it. */
  @Override
  void release(boolean reported) throws IOException {
    try (workspace;
        retraction;
        feeder) {
      engine.close();
      if (workspace.checkpoint != null && complete && reported && !saveFailed) {
        workspace.checkpoint.discard();
      }
    }
  }
}
