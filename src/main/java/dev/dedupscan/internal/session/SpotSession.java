package dev.dedupscan.internal.session;

import dev.dedupscan.internal.estimate.SpotCheckEstimator;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.fold.ReportPlan;
import dev.dedupscan.internal.index.SpillArea;
import dev.dedupscan.internal.model.ScanPart;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.os.HostName;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.spot.SpotCheck;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One running spot check. {@link #stop} is thread-safe; the rest belongs to its owner. */
public final class SpotSession implements Closeable {
  private static final long TICK_MILLIS = 200;

  private final ScanConfig config;
  private final ScanListener listener;
  private final SpillArea scratch;
  private final Findings findings;
  private final SpotCheck check;
  private final long startedMillis = System.currentTimeMillis();
  private final long startedNanos = System.nanoTime();
  private final Thread worker;
  private final Thread monitor;
  private volatile boolean stopped;
  private volatile @Nullable Report report;
  private volatile @Nullable Throwable failure;

  /** Checks the paths, and starts listing and reading them in the background. */
  public SpotSession(ScanConfig config, ScanListener listener) {
    this.config = config;
    this.listener = listener;
    scratch = new SpillArea(config.spillDirectories(), listener::onWarning);
    findings = new Findings(listener::onWarning);
    Sources sources = new Sources(config.inputs(), findings, scratch::newFile);
    if (sources.hasStream) {
      throw SpotCheck.pipeRefusal();
    }
    check = new SpotCheck(config.plan().cuts(), findings, () -> stopped);
    worker = Threads.start("spot-check", () -> work(sources));
    monitor = Threads.start("monitor", this::monitor);
  }

  private void work(Sources sources) {
    try {
      boolean listed = list(sources);
      List<SpotCheckEstimator.Drawn> samples = check.read(config.budget());
      report = report(samples, listed && !check.wasCutShort());
    } catch (Throwable e) {
      failure = e;
    }
  }

  private boolean list(Sources sources) throws IOException {
    try {
      sources.walk(findings, new VolumeNames(), () -> stopped, (path, input) -> check.add(input));
      return true;
    } catch (InterruptedIOException e) {
      return false;
    }
  }

  private void monitor() {
    try {
      Duration limit = config.schedule().timeLimit();
      do {
        Threads.join(worker, TICK_MILLIS);
        listener.onProgress(check.progress());
        if (limit != null && elapsedMillis() >= limit.toMillis()) {
          stop();
        }
      } while (worker.isAlive());
    } catch (Throwable e) {
      failure = e;
      stop();
    }
  }

  private long elapsedMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startedNanos);
  }

  private Report report(List<SpotCheckEstimator.Drawn> samples, boolean complete) {
    InputSummary input = findings.summary();
    List<String> notes = new ArrayList<>();
    if (input.errorCount() > 0) {
      notes.add(
          "A spot check finds only the faults that its sample meets. Other unreadable data is taken to be like the rest.");
    }
    Report.Status status = ScanSummary.statusOf(complete, input);
    ScanPart part = new ScanPart(origin(input.bytes()), List.of(), List.of());
    return SpotCheckEstimator.report(
        ReportPlan.of(config.plan(), config.request(), List.of()),
        samples,
        new ScanSummary(config.plan(), config.request().asked(), status, input, List.of(part)),
        notes);
  }

  private Origin origin(long bytes) {
    return new Origin(
        new UUID(startedMillis, ThreadLocalRandom.current().nextLong()).toString(),
        config.label() != null ? config.label() : HostName.get(),
        config.inputs().names(),
        bytes,
        startedMillis,
        elapsedMillis(),
        config.budget().threads(),
        config.budget().totalBytes(),
        0,
        config.plan().codecVersions());
  }

  public void stop() {
    stopped = true;
  }

  /** Waits for the report. An interrupt stops the check, and is swallowed. */
  public Report awaitReport(Runnable onInterrupt) throws IOException {
    while (monitor.isAlive()) {
      try {
        monitor.join();
      } catch (InterruptedException e) {
        stop();
        onInterrupt.run();
      }
    }
    Failures.rethrow(failure);
    return Objects.requireNonNull(report);
  }

  @Override
  public void close() throws IOException {
    stop();
    Threads.join(monitor);
    Threads.join(worker);
    scratch.close();
  }
}
