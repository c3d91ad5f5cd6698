package dev.dedupscan.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.Configs;
import dev.dedupscan.Scan;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.run.session.ScanConfig;
import dev.dedupscan.internal.run.session.ScanSession;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** Runs scans for tests that bring their own budget or disk. */
public final class Sessions {
  private Sessions() {}

  public static Report run(ScanConfig config) throws IOException {
    try (ScanSession session = ScanSession.start(config, ScanListener.NONE)) {
      return session.finish();
    }
  }

  public static Report save(ScanSettings.Builder settings, Path file) throws IOException {
    try (Scan scan = Scan.start(settings.memory(64 << 20).build(), ScanListener.NONE)) {
      scan.save(file);
      return scan.finish();
    }
  }

  /**
   * Runs on a tiny budget, under which workers write to the index all the time, and stops the scan
   * at one of those writes. So a test chooses how far it comes, whatever the machine's speed.
   */
  public static Report stopAtWrite(
      int write, ScanSettings.Builder settings, Budget budget, FaultyDisk.Hook hook)
      throws IOException {
    CompletableFuture<ScanSession> started = new CompletableFuture<>();
    AtomicInteger left = new AtomicInteger(write);
    FaultyDisk faulty =
        new FaultyDisk(
            (disk, operation, file) -> {
              if (operation == FaultyDisk.Operation.WRITE
                  && file.toString().endsWith(".run")
                  && left.decrementAndGet() == 0) {
                started.join().stop();
              }
              hook.before(disk, operation, file);
            });
    try (ScanSession session =
        ScanSession.start(Configs.of(settings, budget, faulty), ScanListener.NONE)) {
      started.complete(session);
      return session.finish();
    } finally {
      assertThat(faulty.openFiles()).as("files left open").isZero();
    }
  }
}
