package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.Sizes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that leave files out by name or size, on one host and on Spark. */
public final class FilterOptions {
  @Option(
      names = "--exclude",
      paramLabel = "GLOB",
      description = "Leave out names or paths that match. Repeatable.")
  List<String> excludes = new ArrayList<>();

  @Option(names = "--min-size", paramLabel = "SIZE", description = "Leave out smaller files.")
  @Nullable String minSize;

  @Option(
      names = "--skip-nothing",
      description = "Also enter pseudo file systems and snapshot folders.")
  boolean skipNothing;

  public void applyTo(ScanOptions settings) {
    settings.excludes.addAll(excludes);
    settings.skipNothing = skipNothing;
    Values.apply("--min-size", minSize, typed -> settings.minSize(Sizes.parse(typed)));
  }
}
