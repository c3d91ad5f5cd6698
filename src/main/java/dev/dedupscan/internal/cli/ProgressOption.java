package dev.dedupscan.internal.cli;

import picocli.CommandLine.Option;

/** The switch for the progress bar. */
final class ProgressOption {
  @Option(names = "--no-progress", description = "Show no progress bar on a terminal.")
  boolean noProgress;

  ProgressBar newBar(Terminal terminal, boolean quiet) {
    ProgressBar bar =
        new ProgressBar(
            terminal, terminal.interactive() && !noProgress && !quiet, System::nanoTime);
    return quiet ? bar.withoutNotices() : bar;
  }
}
