package dev.dedupscan.internal.cli;

import dev.dedupscan.SavedScans;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Mixin;

/** The options of the commands that read saved scans, which bound threads, memory and spilling. */
final class MergeOptions {
  @Mixin
  final OptionFlags flags =
      new OptionFlags(List.of(Options.THREADS, Options.MEMORY, Options.SPILL_DIR));

  @Mixin final ProgressOption progress = new ProgressOption();

  SavedScans applyTo(SavedScans scans) {
    ScanOptions options = flags.read();
    return scans
        .withSpillDirectories(options.get(Options.SPILL_DIR).toArray(new Path[0]))
        .withResources(options.memoryBytes(), options.get(Options.THREADS));
  }
}
