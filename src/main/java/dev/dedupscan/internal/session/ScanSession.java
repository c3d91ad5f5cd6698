package dev.dedupscan.internal.session;

import dev.dedupscan.internal.analysis.Analysis;
import dev.dedupscan.internal.analysis.ReportFolds;
import dev.dedupscan.internal.engine.Engine;
import dev.dedupscan.internal.engine.ReadProgress;
import dev.dedupscan.internal.engine.StreamSplitter;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.index.SpillArea;
import dev.dedupscan.internal.model.ScanPart;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.os.HostName;
import dev.dedupscan.internal.saved.SavedScanWriter;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.SplitMix;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.report.DryRun;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Progress;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One running scan. {@link #stop} and {@link #open} are thread-safe; the rest belongs to its owner.
 */
public final class ScanSession implements Closeable {
  private static final long TICK_MILLIS = 200;
  private static final Duration SURVEY_AFTER = Duration.ofSeconds(3);

  private final ScanConfig config;
  private final ScanListener listener;
  private final Workspace workspace;
  private final Engine engine;
  private final Feed feed;
  private final Thread monitor;
  private final String label;
  private final long startedMillis = System.currentTimeMillis();
  private final long startedNanos = System.nanoTime();
  private final String id;

  /** The walk and the owner, who may open sinks until it finishes. */
  private final AtomicInteger suppliers = new AtomicInteger(2);

  private @Nullable ScanSummary summary;

  private ScanSession(
      ScanConfig config,
      ScanListener listener,
      Sources sources,
      Findings walked,
      Workspace workspace) {
    this.config = config;
    this.listener = listener;
    this.workspace = workspace;
    Origin resumed = workspace.resumed;
    this.id = resumed == null ? newId() : resumed.id();
    this.label =
        config.label() != null
            ? config.label()
            : resumed != null ? resumed.label() : HostName.get();
    ReadProgress ledger =
        workspace.checkpoint == null ? ReadProgress.NONE : workspace.checkpoint.ledger();
    this.engine =
        new Engine(
            config.plan(),
            config.budget(),
            workspace.index,
            workspace.read,
            ledger,
            SplitMix.of(label));
    this.feed = new Feed(config, sources, walked, engine, workspace, listener);
    feed.start(workspace.volumes, this::supplierDone);
    this.monitor = Threads.start("monitor", this::monitor);
  }

  public static ScanSession start(ScanConfig config, ScanListener listener) throws IOException {
    SpillArea spillArea = new SpillArea(config.spillDirectories(), listener::onWarning);
    Findings walked = new Findings(listener::onWarning);
    Sources sources = new Sources(config.inputs(), walked, spillArea::newFile);
    refuseUnresumable(config, sources);
    if (config.schedule().checkpoint() != null && !config.spillDirectories().isEmpty()) {
      listener.onWarning(
          "With --checkpoint the index spills into the checkpoint's directory, where it can outlast this run.");
    }
    try {
      return new ScanSession(
          config, listener, sources, walked, new Workspace(config, spillArea, listener));
    } catch (IOException | RuntimeException e) {
      spillArea.close();
      throw e;
    }
  }

  private static void refuseUnresumable(ScanConfig config, Sources sources) {
    if (config.schedule().checkpoint() != null && sources.hasStream) {
      throw new InvalidSettingException(
          "a pipe cannot resume, since it is read only once; drop --checkpoint, or scan a file"
              + " or device");
    }
  }

  public static DryRun dryRun(ScanConfig config, ScanListener listener) throws IOException {
    try (SpillArea spillArea = new SpillArea(config.spillDirectories(), listener::onWarning)) {
      Findings findings = new Findings(listener::onWarning);
      Sources sources = new Sources(config.inputs(), findings, spillArea::newFile);
      refuseUnresumable(config, sources);
      InputSize size = sources.survey(findings, () -> false);
      Path checkpoint = config.schedule().checkpoint();
      List<Path> directories = checkpoint == null ? spillArea.parents() : List.of(checkpoint);
      return new DryRun(
          size.files,
          size.bytes,
          size.streams,
          findings.summary().errorCount(),
          config.budget().totalBytes(),
          size.worstCaseSpill(config),
          directories,
          SpillArea.usableBytes(directories));
    }
  }

  /** Unique without {@code SecureRandom}, whose start-up a small scan would notice. */
  private String newId() {
    long random = SplitMix.of(ThreadLocalRandom.current().nextLong(), startedNanos);
    return new UUID(SplitMix.of(SplitMix.of(HostName.get()), startedMillis), random).toString();
  }

  /** Opens a stream that the caller fills. */
  public StreamSplitter open(String name) throws IOException {
    if (workspace.checkpoint != null) {
      throw new IllegalStateException(
          "a sink cannot resume, so a scan with a checkpoint takes none");
    }
    return engine.openStream(
        config.plan().volumes() ? workspace.volumes.idOf(name) : 0, SplitMix.of(name));
  }

  public void stop() {
    engine.stop();
  }

  public boolean isStopped() {
    return engine.isStopped();
  }

  /** Throws what made the scan fail, if anything has. */
  public void throwIfFailed() throws IOException {
    engine.throwIfFailed();
  }

  private void supplierDone() {
    if (suppliers.decrementAndGet() == 0) {
      engine.endInput();
    }
  }

  private void monitor() {
    try {
      ScanConfig.Schedule schedule = config.schedule();
      Duration nextCheckpoint = schedule.interval();
      while (!engine.awaitEnd(Math.min(TICK_MILLIS, schedule.interval().toMillis()))) {
        reportProgress();
        if (schedule.timeLimit() != null && elapsed().compareTo(schedule.timeLimit()) >= 0) {
          engine.stop();
        } else if (elapsed().compareTo(nextCheckpoint) >= 0) {
          checkpoint();
          nextCheckpoint = elapsed().plus(schedule.interval());
        }
        if (elapsed().compareTo(SURVEY_AFTER) >= 0) {
          feed.surveyIfStillWalking();
        }
      }
      engine.throwIfFailed();
      if (!engine.isComplete()) {
        checkpoint();
      }
      reportProgress();
    } catch (Throwable e) {
      engine.fail(e);
    }
  }

  private void reportProgress() {
    InputSummary read = workspace.read.summary();
    listener.onProgress(
        new Progress(
            Progress.Phase.READING, read.bytes() + read.unreadableBytes(), feed.totalBytes()));
  }

  private void checkpoint() throws IOException {
    if (workspace.checkpoint != null) {
      workspace.checkpoint.commit(
          engine,
          workspace.index,
          config.budget().threads(),
          this::origin,
          this::lastingFindings,
          workspace.volumes);
    }
  }

  /** The next run's walk finds its own facts again, except the notes that came from reading. */
  private InputSummary lastingFindings() {
    Findings lasting = new Findings(unheard -> {});
    lasting.add(workspace.read.summary());
    feed.notesOnInputs().forEach(lasting::note);
    return lasting.summary();
  }

  private Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startedNanos);
  }

  private Origin origin() {
    Origin resumed = workspace.resumed;
    return new Origin(
        id,
        label,
        config.inputs().names(),
        workspace.read.summary().bytes(),
        resumed == null ? startedMillis : resumed.startedMillis(),
        elapsed().toMillis() + (resumed == null ? 0 : resumed.elapsedMillis()),
        config.budget().threads(),
        config.budget().totalBytes(),
        workspace.spilledEarlier() + workspace.index.store().writtenBytes(),
        config.plan().codecVersions());
  }

  /** Waits until all is read or the scan has stopped. An interrupt stops it, and is swallowed. */
  public ScanSummary awaitSummary(Runnable onInterrupt) throws IOException {
    if (summary == null) {
      supplierDone();
      while (monitor.isAlive()) {
        try {
          monitor.join();
        } catch (InterruptedException e) {
          stop();
          onInterrupt.run();
        }
      }
      engine.close();
      engine.throwIfFailed();
      summary = summarize();
    }
    return summary;
  }

  private ScanSummary summarize() {
    Findings all = new Findings(unheard -> {});
    all.add(feed.findings.summary());
    all.add(workspace.read.summary());
    InputSummary input = all.summary();
    Report.Status status = ScanSummary.statusOf(engine.isComplete(), input);
    ScanPart part =
        new ScanPart(
            origin(),
            config.plan().volumes() ? workspace.volumes.names() : List.of(),
            feed.marks.marks());
    return new ScanSummary(config.plan(), config.request().asked(), status, input, List.of(part));
  }

  /** The scan's entries, once {@link #awaitSummary} has returned. */
  public EntrySource entries() {
    return workspace.index;
  }

  public Report report() throws IOException {
    ScanSummary read = Objects.requireNonNull(summary);
    ReportFolds folds;
    try {
      folds = Analysis.fold(read, entries(), config.request(), config.budget().threads(), listener);
    } catch (DamagedFileException e) {
      throw workspace.checkpoint == null ? e : workspace.checkpoint.withRemedy(e);
    }
    // The time of the final merge belongs to the scan.
    ScanPart part = read.parts().get(0);
    summary =
        new ScanSummary(
            read.plan(),
            read.asked(),
            read.status(),
            read.input(),
            List.of(new ScanPart(origin(), part.volumes(), part.fileMarks())));
    List<String> notes = new ArrayList<>();
    if (read.status() == Report.Status.STOPPED && workspace.checkpoint != null) {
      notes.add("Run the same command again to go on from the checkpoint.");
    }
    return folds.report(summary, notes);
  }

  public void save(Path file) throws IOException {
    SavedScanWriter.write(
        file, Objects.requireNonNull(summary), entries(), config.budget(), config.disk(), listener);
  }

  /** Removes the checkpoint if the scan read to the end. */
  public void discardFinishedCheckpoint() throws IOException {
    if (workspace.checkpoint != null && engine.isComplete()) {
      workspace.checkpoint.discard();
    }
  }

  @Override
  public void close() throws IOException {
    engine.stop();
    Threads.join(monitor);
    engine.close();
    feed.awaitEnd();
    workspace.close();
  }
}
