package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.settings.ScanOptions;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** CompScan's options that limit resources or tune its map. */
final class CompScanOptions {
  private static final double MEGABYTE = 1e6;
  private static final long LEAST_MAP_MEMORY = 256L * Sizes.MIB;

  @Option(names = "--rate", paramLabel = "N", description = "Read at most N MB a second.")
  @Nullable String rate;

  @Option(
      names = "--threads",
      paramLabel = "N",
      description = "Threads that compute. Default: one for each core.")
  @Nullable String threads;

  @Option(
      names = {"--mapDir", "-mapDir"},
      paramLabel = "DIR",
      description = "Where the index goes past the memory budget.")
  @Nullable Path mapDirectory;

  @Option(
      names = {"--mapMemoryMax", "-mapMemoryMax", "--mapDataSizeMax"},
      paramLabel = "SIZE",
      description = "Lower the memory budget, down to 256m.")
  @Nullable String mapMemoryMax;

  @Option(
      names = "--memory",
      paramLabel = "SIZE",
      description = "Set the memory budget, as in 'dedupscan scan'.")
  @Nullable String memory;

  @Option(
      names = {
        "--mapType",
        "-mapType",
        "--mapMemoryChunk",
        "-mapMemoryChunk",
        "--mapDataChunk",
        "--mapListSize",
        "-mapListSize",
        "--buffer-size"
      },
      hidden = true)
  @Nullable String obsolete;

  void applyTo(ScanOptions settings) throws IOException {
    if (mapDirectory != null) {
      settings.spillDirectories.add(
          Files.isDirectory(mapDirectory) ? mapDirectory : Files.createDirectories(mapDirectory));
    }
    long cap = Values.read("--mapMemoryMax", mapMemoryMax, Sizes::parse, Long.MAX_VALUE);
    long usual = Math.min(Budget.defaultBytes(), Math.max(cap, LEAST_MAP_MEMORY));
    settings.memory = Values.read("--memory", memory, Sizes::parse, usual);
    settings.threads(Values.read("--threads", threads, Values::count, Budget.defaultThreads()));
    settings.bytesPerSecond = Values.read("--rate", rate, CompScanOptions::bytesPerSecond, 0L);
  }

  private static long bytesPerSecond(String typed) {
    if (!typed.strip().matches("\\d+\\.?\\d*|\\.\\d+")) {
      throw new InvalidSettingException(
          "'%s' is not a number of MB a second; write it as 200 or 0.5", typed);
    }
    return (long) Math.ceil(Double.parseDouble(typed) * MEGABYTE);
  }
}
