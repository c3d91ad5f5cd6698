package dev.dedupscan.internal.cli;

import dev.dedupscan.SavedScans;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.run.engine.Budget;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that bound threads, memory and spilling, and the progress bar's switch. */
final class ResourceOptions {
  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Threads that compute. Default: one for each core.")
  @Nullable String threads;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description =
          "The budget for index, buffers and merging, from 16m. Default: a quarter of the machine's or container's.")
  @Nullable String memory;

  @Option(
      names = "--spill-dir",
      paramLabel = "DIR",
      description =
          "Where the index goes past that budget. Repeatable. Default: a temporary directory on a real disk.")
  List<Path> spillDirectories = new ArrayList<>();

  @Option(names = "--no-progress", description = "Show no progress bar on a terminal.")
  boolean noProgress;

  void applyTo(ScanOptions settings) {
    Values.apply("--threads", threads, typed -> settings.threads(Values.count(typed)));
    Values.apply("--memory", memory, typed -> settings.memory = Sizes.parse(typed));
    settings.spillDirectories.addAll(spillDirectories);
  }

  SavedScans applyTo(SavedScans scans) {
    long bytes = Values.read("--memory", memory, Sizes::parse, Budget.defaultBytes());
    Path[] directories = spillDirectories.toArray(new Path[0]);
    return scans.withSpillDirectories(directories).withResources(bytes, Values.threads(threads));
  }

  ProgressBar progressBar(Terminal terminal, boolean quiet) {
    ProgressBar bar =
        new ProgressBar(
            terminal, terminal.interactive() && !noProgress && !quiet, System::nanoTime);
    return quiet ? bar.withoutNotices() : bar;
  }
}
