package dev.dedupscan.internal.core.settings;

import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.ScanPlan;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.run.engine.Budget;
import dev.dedupscan.internal.source.container.InputSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The checked settings of a scan, as {@link ScanOptions} assembles them.
 *
 * @param spillDirectories empty for the default
 * @param label null for the host's name
 * @param disk opens the scan's own files
 */
public record ScanConfig(
    Request request,
    ScanPlan plan,
    boolean spotCheck,
    InputSettings inputs,
    Budget budget,
    List<Path> spillDirectories,
    Schedule schedule,
    @Nullable String label,
    FileOpener disk) {
  /** When a scan saves its state, and when it stops. */
  public record Schedule(
      @Nullable Path checkpoint,
      boolean retryErrors,
      Duration interval,
      @Nullable Duration timeLimit) {}
}
