package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.PlainText;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;

/** Passes a scan's news on, and appends it to a file: progress at most once a second. */
final class ProgressLog implements ScanListener {
  private final Path file;
  private final ScanListener next;
  private Instant logged = Instant.MIN;
  private boolean broken;

  ProgressLog(Path file, ScanListener next) throws IOException {
    this.file = file;
    this.next = next;
    append("started");
  }

  @Override
  public synchronized void onProgress(Progress progress) {
    next.onProgress(progress);
    if (progress.done() == progress.total() || !now().equals(logged)) {
      logged = now();
      String total = progress.total() < 0 ? "" : " of " + progress.total();
      String unit = progress.phase() == Progress.Phase.READING ? " bytes" : " shards";
      log(progress.phase().name().toLowerCase(Locale.ROOT) + " " + progress.done() + total + unit);
    }
  }

  @Override
  public synchronized void onWarning(String message) {
    next.onWarning(message);
    log(PlainText.of(message));
  }

  /** A scan may have taken days, so it outlives its log. */
  private void log(String line) {
    try {
      if (!broken) {
        append(line);
      }
    } catch (IOException e) {
      broken = true;
      next.onWarning("The log " + file + " ends here: " + Failures.reason(e) + ".");
    }
  }

  private void append(String line) throws IOException {
    List<String> lines = List.of(now() + " " + line);
    Files.write(file, lines, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private static Instant now() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS);
  }
}
