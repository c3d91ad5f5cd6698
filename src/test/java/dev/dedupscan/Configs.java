package dev.dedupscan;

import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.util.Clock;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.run.session.ScanConfig;
import dev.dedupscan.internal.source.storage.Storage;

/** Gives tests the settings that the public builder does not offer. */
public final class Configs {
  private Configs() {}

  /** A budget so small that a few megabytes spill, and merge in several passes. */
  public static Budget tiny(int threads, int rangeBytes) {
    return new Budget(16 << 20, threads, 2, 2, rangeBytes, 4, 4096, 256 << 10);
  }

  public static ScanConfig of(ScanSettings.Builder settings, Budget budget, FileOpener disk) {
    return of(settings.build().config(), budget, disk);
  }

  public static ScanConfig of(ScanConfig built, Budget budget, FileOpener disk) {
    return new ScanConfig(
        built.options(),
        built.targets(),
        built.recording(),
        built.fallbacks(),
        budget,
        null,
        built.storage(),
        disk,
        built.clock());
  }

  public static ScanConfig of(ScanConfig built, Storage storage, Clock clock) {
    return new ScanConfig(
        built.options(),
        built.targets(),
        built.recording(),
        built.fallbacks(),
        built.budget(),
        null,
        findings -> storage,
        built.disk(),
        clock);
  }
}
