package dev.dedupscan.internal.cli;

import com.google.common.base.Strings;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Shows warnings and, on a terminal, one line of progress that is redrawn. Thread-safe. */
public final class ProgressBar implements ScanListener, AutoCloseable {
  private static final int CELLS = 24;
  private static final long REDRAW_NANOS = 150_000_000;

  /** A terminal echoes Ctrl-C as ^C, just past the end of the line. */
  private static final int ECHO_LENGTH = 2;

  private final Terminal terminal;
  private final boolean visible;
  private final LongSupplier clock;

  @GuardedBy("this")
  private @Nullable Progress phaseStart;

  @GuardedBy("this")
  private long phaseStartNanos;

  @GuardedBy("this")
  private long drawnNanos;

  @GuardedBy("this")
  private int drawnLength;

  @GuardedBy("this")
  private boolean abandonsOnSignal;

  @GuardedBy("this")
  private boolean showsNotices = true;

  public ProgressBar(Terminal terminal, boolean visible, LongSupplier nanoClock) {
    this.terminal = terminal;
    this.visible = visible;
    this.clock = nanoClock;
    this.drawnNanos = nanoClock.getAsLong();
  }

  /** For work with no partial result: after a signal, the next progress call throws. */
  public synchronized ProgressBar abandoningOnSignal() {
    abandonsOnSignal = true;
    terminal.signals().onStop(() -> {});
    return this;
  }

  synchronized ProgressBar withoutNotices() {
    showsNotices = false;
    return this;
  }

  @Override
  public synchronized void onProgress(Progress progress) {
    if (abandonsOnSignal && terminal.signals().received()) {
      throw new CancellationException();
    }
    long now = clock.getAsLong();
    // Rates count from the first call, since a resumed scan does not start at 0.
    if (phaseStart == null
        || phaseStart.phase() != progress.phase()
        || progress.done() < phaseStart.done()) {
      phaseStart = progress;
      phaseStartNanos = now;
    } else if (visible && now - drawnNanos >= REDRAW_NANOS) {
      drawnNanos = now;
      long nanos = Math.max(1, now - phaseStartNanos);
      draw(line(progress, (progress.done() - phaseStart.done()) * 1e9 / nanos));
    }
  }

  private static String line(Progress progress, double perSecond) {
    StringBuilder line = new StringBuilder(progress.phase().name().toLowerCase(Locale.ROOT));
    if (progress.total() > 0) {
      double share = Math.min(1, (double) progress.done() / progress.total());
      int filled = (int) (share * CELLS);
      String cells = Strings.padEnd("#".repeat(filled), CELLS, '.');
      line.append(" [" + cells + "] " + (int) (100 * share) + "%");
    }
    if (progress.phase() == Progress.Phase.READING) {
      line.append(
          "  " + Sizes.format(progress.done()) + "  " + Sizes.format((long) perSecond) + "/s");
    }
    if (progress.total() > progress.done() && perSecond > 0) {
      long seconds = (long) Math.ceil((progress.total() - progress.done()) / perSecond);
      line.append(
          String.format(
              Locale.ROOT, "  %d:%02d:%02d left", seconds / 3600, seconds / 60 % 60, seconds % 60));
    }
    return line.toString();
  }

  @GuardedBy("this")
  private void draw(String line) {
    String padded = Strings.padEnd(line, drawnLength, ' ');
    terminal.err().print("\r" + padded + (line.isEmpty() ? "\r" : ""));
    terminal.err().flush();
    drawnLength = line.length();
  }

  @Override
  public synchronized void onWarning(String message) {
    erase();
    terminal.say(message);
  }

  @Override
  public synchronized void onNotice(String message) {
    if (showsNotices) {
      onWarning(message);
    }
  }

  public synchronized void erase() {
    if (drawnLength > 0) {
      drawnLength += ECHO_LENGTH;
      draw("");
    }
  }

  @Override
  public void close() {
    erase();
  }
}
