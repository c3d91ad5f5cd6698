package dev.dedupscan.internal.run.session;

import static com.google.common.base.Preconditions.checkState;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.index.DamagedFileException;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.ScanPlan;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.settings.ScanConfig;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.core.util.Threads.Task;
import dev.dedupscan.internal.figures.analysis.ReportFolds;
import dev.dedupscan.internal.figures.fold.ReportParts;
import dev.dedupscan.internal.run.engine.Engine;
import dev.dedupscan.internal.run.engine.StreamSplitter;
import dev.dedupscan.internal.source.walk.VolumeMode;
import dev.dedupscan.internal.store.checkpoint.Checkpoint;
import dev.dedupscan.internal.store.checkpoint.ResumeSettings;
import dev.dedupscan.internal.store.saved.Replacement;
import dev.dedupscan.internal.store.saved.SavedScanWriter;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Progress;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A scan that reads everything into an index, and may keep checkpoints. */
public final class ScanSession extends Session {
  /** These say how the storage was on one night, and would mislead once it is back. */
  private static final Set<NoteKind> NOTES_OF_ONE_RUN =
      Set.of(NoteKind.SHARE_MISSING, NoteKind.EMPTY_INPUT);

  private final Workspace workspace;
  final Origin start;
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
    Engine started = null;
    try {
      start = workspace.resumed == null ? newOrigin() : workspace.resumed;
      long seed = SplitMix.of(label(start));
      started =
          new Engine(
              config.plan(),
              config.budget(),
              workspace.index,
              workspace.read,
              workspace.journal,
              seed);
      engine = started;
      retraction = new Retraction(this, workspace, seed);
      feeder = new InputFeeder(this, workspace, engine, retraction);
    } catch (IOException | RuntimeException | Error e) {
      try (spillArea;
          workspace;
          Engine unused = started) {
        throw e;
      }
    }
  }

  public static ScanSession start(ScanConfig config, ScanListener listener) throws IOException {
    ScanSession session = new ScanSession(asBegun(config), listener);
    session.feeder.start();
    session.supervise();
    return session;
  }

  /**
   * A scan that release 1.0.0 began goes on with the blocks and codecs that its targets had then.
   */
  private static ScanConfig asBegun(ScanConfig config) {
    Path checkpoint = config.schedule().checkpoint();
    Request request = config.request().withOlderTargets();
    if (checkpoint == null || request.cuts().equals(config.request().cuts())) {
      return config;
    }
    ScanPlan plan = config.plan();
    ScanConfig older =
        new ScanConfig(
            request,
            new ScanPlan(request.cuts(), plan.digest(), plan.sampling(), plan.volumes()),
            config.spotCheck(),
            config.inputs(),
            config.budget(),
            config.spillDirectories(),
            config.schedule(),
            config.label(),
            config.disk());
    return Checkpoint.hasCutsOf(
            checkpoint, new ResumeSettings(older), config.schedule().retryErrors(), config.disk())
        ? older
        : config;
  }

  /** Opens a stream that the caller fills. */
  public StreamSplitter open(String name) throws IOException {
    throwIfFailed();
    checkState(
        workspace.checkpoint == null,
        "a sink cannot resume, so a scan with a checkpoint takes none");
    VolumeMode mode = config.inputs().walk().volumes();
    String volume = mode.isGroup() ? mode.groupOf(name, OptionalLong.empty(), 0) : name;
    return engine.openStream(
        config.plan().volumes() ? workspace.volumes.idOf(volume) : 0, false, SplitMix.of(name));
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
    // With a checkpoint, a missing share leaves the scan open, so that the next run goes on.
    boolean allRead =
        engine.isComplete() && !(feeder.isShareMissing() && workspace.checkpoint != null);
    for (String path : hungAtStop()) {
      workspace.journal.noteHung(path);
    }
    if (!allRead || !retraction.isEmpty() || hasErrors()) {
      checkpoint();
    }
    engine.close();
    if (allRead) {
      // The final merge needs the memory that the walk has used.
      feeder.close();
    }
    complete = allRead && retraction.run();
    if (!complete) {
      noteHung(workspace.thisRun);
    }
  }

  private boolean hasErrors() {
    return workspace.read.summary().errorCount() + workspace.walked.summary().errorCount() > 0;
  }

  /**
   * The time limit also ends the final merge, unless this run had nothing else to do. Otherwise a
   * merge that is longer than the limit would never finish.
   */
  private MergeDeadline newDeadline() {
    Duration limit = config.schedule().timeLimit();
    boolean limited = limit != null && workspace.read.summary().bytes() > start.bytes();
    long limitMillis = limited ? Objects.requireNonNull(limit).toMillis() : Long.MAX_VALUE;
    return new MergeDeadline(
        entries(), () -> Math.max(millisSinceStop(), elapsedMillis() - limitMillis));
  }

  /** Without a checkpoint, only the merge can keep what was read, so it always runs to its end. */
  private EntrySource entriesUntil(MergeDeadline deadline) {
    return workspace.checkpoint == null ? entries() : deadline;
  }

  /** Leaves the merge to the next run. */
  private void postponeMerge() throws IOException {
    if (complete) {
      checkpoint();
      complete = false;
    }
  }

  @Override
  Progress progress() {
    return new Progress(Progress.Phase.READING, workspace.read.passedBytes(), feeder.totalBytes());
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
    workspace.walked.disks().forEach(lasting::disk);
    for (Notes.Group group : workspace.walked.notes()) {
      if (!NOTES_OF_ONE_RUN.contains(group.kind())) {
        group.sentences().forEach(text -> lasting.note(group.kind(), text));
      }
    }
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
    retraction.forgetDisks(all);
    config.inputs().inside().addNotes(all);
    List<String> volumes = retraction.withoutRetracted(workspace.volumes.names());
    ScanSummary.Part part =
        new ScanSummary.Part(
            origin(all), volumes, config.inputs().walk().volumes().isGroup(), feeder.marks.marks());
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
    ReportParts figures = new ReportParts(new Notes());
    MergeDeadline deadline = newDeadline();
    try {
      long spareBytes = workspace.spareBytes();
      figures =
          ReportFolds.run(
              read,
              entriesUntil(deadline),
              config.request(),
              config.budget().threads(),
              spareBytes,
              listener);
    } catch (DamagedFileException e) {
      throw workspace.checkpoint == null ? e : workspace.checkpoint.withRemedy(e);
    } catch (InterruptedIOException e) {
      if (!deadline.hasPassed()) {
        throw e;
      }
      postponeMerge();
      workspace.thisRun.note(
          NoteKind.MERGE_UNFINISHED,
          "There are no figures yet, since merging the index would have held up the stop. The checkpoint has all that was read.");
      read = summarize();
    }
    // The time of the final merge belongs to the scan.
    ScanSummary.Part part = read.parts().get(0);
    part =
        new ScanSummary.Part(
            origin(read.findings()), part.volumes(), part.grouped(), part.fileMarks());
    summary =
        new ScanSummary(read.plan(), read.request(), read.status(), read.findings(), List.of(part));
    Notes notes = new Notes();
    if (!complete && workspace.checkpoint != null) {
      notes.add(NoteKind.RESUMABLE, "Run the same command again to go on from the checkpoint.");
    }
    if (complete && workspace.checkpoint != null && hasErrors()) {
      notes.add(
          NoteKind.RESUMABLE,
          "Add --retry-errors to the same command to read only what failed. Without it, a new scan starts.");
    }
    return figures.report(summary, notes);
  }

  /**
   * Refuses a file that a saved scan must not replace. The checkpoint is then kept for another try.
   */
  public synchronized void checkSavable(Path file) throws IOException {
    saveFailed = true;
    SavedScanWriter.KIND.checkReplaceable(file);
  }

  /**
   * Finishes the scan and saves it, unless that would replace a better scan. After a failure it may
   * be tried again, with another file.
   */
  public synchronized void save(Path file) throws IOException {
    checkSavable(file);
    finish();
    ScanSummary scan = Objects.requireNonNull(summary);
    if (!Replacement.wouldLose(scan, Replacement.siblingsOf(file))) {
      write(file);
      return;
    }
    String instead =
        workspace.checkpoint != null && !complete
            ? " The checkpoint holds what was read."
            : " This one is saved in " + saveBeside(file) + ".";
    listener.onWarning(Replacement.explain(scan, file) + instead);
  }

  /** Saves the finished scan under a name that begins with this one, and returns that name. */
  public synchronized Path saveBeside(Path file) throws IOException {
    String suffix =
        Replacement.suffixBeside(Objects.requireNonNull(summary), Replacement.siblingsOf(file));
    Path beside = Replacement.withSuffix(file, suffix);
    write(beside);
    return beside;
  }

  private void write(Path file) throws IOException {
    MergeDeadline deadline = newDeadline();
    try {
      SavedScanWriter.write(
          file,
          Objects.requireNonNull(summary),
          entriesUntil(deadline),
          config.budget(),
          config.disk(),
          listener);
    } catch (IOException e) {
      if (!deadline.hasPassed()) {
        throw e;
      }
      postponeMerge();
      throw (IOException)
          new InterruptedIOException(
                  file
                      + " was not saved, since that would have held up the stop. Run the same command again to go on from the checkpoint.")
              .initCause(e);
    }
    saveFailed = false;
  }

  /** The checkpoint is removed only if nothing could still be lost with it, or retried from it. */
  @Override
  void release(boolean reported) throws IOException {
    try (workspace;
        retraction;
        feeder) {
      engine.close();
      if (workspace.checkpoint != null && complete && reported && !saveFailed) {
        if (hasErrors()) {
          workspace.checkpoint.markEnded();
        } else {
          workspace.checkpoint.discard();
        }
      }
    }
  }
}
