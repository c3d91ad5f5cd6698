package dev.dedupscan.internal.session;

import dev.dedupscan.internal.estimate.SpotCheckEstimator;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.findings.Notes;
import dev.dedupscan.internal.fold.ReportPlan;
import dev.dedupscan.internal.input.InputFinder;
import dev.dedupscan.internal.model.ScanPart;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.spot.SpotCheck;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Progress;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;

/** A spot check: lists all inputs, then reads a random sample of their blocks. */
final class SpotSession extends Session {
  private final Findings findings;
  private final SpotCheck check;
  private final InputFinder finder;
  private final Origin start = newOrigin();
  private List<SpotCheckEstimator.CutSample> samples = List.of();
  private boolean listed;

  SpotSession(ScanConfig config, ScanListener listener) {
    super(config, listener);
    findings = new Findings(listener::onWarning);
    check = new SpotCheck(config.plan().cuts(), findings, this::isStopped);
    finder =
        new InputFinder(
            config.inputs(),
            config.budget().readers(),
            findings,
            new VolumeNames(),
            spillArea::newFile,
            new Context());
  }

  private final class Context implements InputFinder.Context {
    @Override
    public void checkRunning() throws IOException {
      SpotSession.this.checkRunning();
    }

    @Override
    public void found(FoundFile file) throws IOException {
      finder.open(file, check::add);
    }
  }

  @Override
  void work() throws IOException {
    try {
      finder.find();
      listed = true;
    } catch (InterruptedIOException e) {
      // The report says that the check was stopped, and covers what was listed.
    }
    samples = check.read(config.budget());
  }

  @Override
  Progress progress() {
    return check.progress();
  }

  @Override
  Report makeReport() {
    InputSummary input = findings.summary();
    Notes notes = new Notes();
    if (input.errorCount() > 0) {
      notes.add(
          NoteKind.FAULTS_OUTSIDE_SAMPLE,
          "A spot check finds only the faults that its sample meets. Other unreadable data is taken"
              + " to be like the rest.");
    }
    Report.Status status = ScanSummary.statusOf(listed && !check.wasCutShort(), input);
    ScanPart part = new ScanPart(origin(start, input.bytes(), 0), List.of(), List.of());
    return SpotCheckEstimator.report(
        ReportPlan.of(config.plan(), config.request(), List.of()),
        samples,
        new ScanSummary(config.plan(), config.request(), status, findings, List.of(part)),
        notes);
  }

  @Override
  void release(boolean reported) throws IOException {
    finder.close();
  }
}
