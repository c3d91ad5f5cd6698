package dev.dedupscan.internal.cli;

import dev.dedupscan.SavedScans;
import dev.dedupscan.internal.store.saved.SavedScanWriter;
import dev.dedupscan.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code dedupscan merge}. */
@Command(
    name = "merge",
    sortOptions = false,
    customSynopsis = "dedupscan merge [OPTIONS] -o FILE SAVED...",
    description = "Joins saved scans into one saved scan.",
    footer = {"%nExample:", "  dedupscan merge -o site.dds host1.dds host2.dds"})
@SuppressWarnings("NullAway.Init") // picocli sets the required option.
final class MergeCommand implements Callable<Integer> {
  @Parameters(
      arity = "1..*",
      paramLabel = "SAVED",
      description = "A file from 'scan --save' or 'merge'.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      required = true,
      paramLabel = "FILE",
      description = "The saved scan to write.")
  Path output;

  @Mixin final OverlapOption overlap = new OverlapOption();
  @Mixin final MergeOptions resources = new MergeOptions();

  private final Terminal terminal;

  MergeCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    // The output may be one of the inputs: that is how a running total grows.
    ReportOutput.checkFile(output, SavedScanWriter.KIND, List.of());
    try (ProgressBar progress = resources.progress.newBar(terminal, false).abandoningOnSignal()) {
      Report.Status status =
          resources
              .applyTo(SavedScans.of(files).withOverlap(overlap.allowed))
              .withListener(progress)
              .mergeInto(output);
      if (status != Report.Status.COMPLETE) {
        progress.onWarning(
            "The merged scan is partial: one of its scans was stopped or could not read all its input.");
      }
      return ExitCode.COMPLETE;
    }
  }
}
