package dev.dedupscan.internal.cli;

import dev.dedupscan.report.ReportOptions;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a report or a diff: where it goes, how long it is, and what it plans to buy. */
public class FigureOptions extends DestinationOptions {
  @Option(names = "--details", description = "Go on after the text report's first screen.")
  boolean details;

  @Mixin final SizingOptions sizing = new SizingOptions();

  @Override
  ReportOptions reportOptions() {
    return sizing.applyTo(super.reportOptions().withDetails(details));
  }
}
