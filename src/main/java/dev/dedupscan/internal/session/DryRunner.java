package dev.dedupscan.internal.session;

import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.SpillArea;
import dev.dedupscan.internal.input.InputFinder;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.report.DryRun;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Lists and sizes what a scan would read, without reading it. */
public final class DryRunner implements InputFinder.Context {
  private final InputSize size = new InputSize();
  private final VolumeNames volumes = new VolumeNames();

  private DryRunner() {}

  public static DryRun run(ScanConfig config, ScanListener listener) throws IOException {
    InvalidSettingException.require(
        !config.spotCheck(),
        "a spot check reads little and never spills, so it has no dry run; drop --dry-run or --spot-check");
    DryRunner runner = new DryRunner();
    Findings findings = new Findings(listener::onWarning);
    Budget budget = config.budget();
    try (SpillArea spillArea = new SpillArea(config.spillDirectories(), listener::onWarning);
        InputFinder finder =
            new InputFinder(
                config.inputs(),
                budget.readers(),
                findings,
                runner.volumes,
                spillArea::newFile,
                runner)) {
      Session.checkPaths(config);
      finder.find();
      Path checkpoint = config.schedule().checkpoint();
      List<Path> directories = checkpoint == null ? spillArea.parents() : List.of(checkpoint);
      InputSize size = runner.size;
      return new DryRun(
          size.files,
          size.bytes,
          size.streams,
          findings.summary().errorCount(),
          budget.totalBytes(),
          size.worstCaseSpill(config),
          directories,
          SpillArea.usableBytes(directories));
    }
  }

  @Override
  public void found(FoundFile file) {
    size.add(file);
    if (file.volume.isEmpty()) {
      // Numbering refuses too many volumes, as the scan would.
      volumes.idOf(file.name());
    }
  }

  /** A dry run is not stopped. */
  @Override
  public void checkRunning() {}
}
