package dev.dedupscan.internal.cli;

import java.io.File;
import java.util.concurrent.atomic.AtomicInteger;
import sun.misc.Signal;

/**
 * Turns the first Ctrl-C, SIGTERM or SIGHUP into an orderly stop, and the second into an exit at
 * once.
 */
public final class Signals {
  private static final int EXIT_BASE = 128;

  private static final int SIGHUP = 1;
  private static final int SIGINT = 2;

  private final boolean ownsProcess;
  private final AtomicInteger exitCode = new AtomicInteger();
  private volatile Runnable stop = () -> {};

  /** Only a command that owns its process takes over the signals. */
  public Signals(boolean ownsProcess) {
    this.ownsProcess = ownsProcess;
  }

  /** From now on, runs {@code orderlyStop} at the first signal, or now if that has come. */
  public void onStop(Runnable orderlyStop) {
    stop = orderlyStop;
    if (ownsProcess) {
      Signal.handle(new Signal("INT"), this::handle);
      Signal.handle(new Signal("TERM"), this::handle);
      // Windows has no SIGHUP. Under nohup it stays ignored, since the JVM then installs no
      // handler.
      if (File.separatorChar == '/') {
        Signal.handle(new Signal("HUP"), this::handle);
      }
    }
    if (received()) {
      orderlyStop.run();
    }
  }

  private void handle(Signal signal) {
    if (exitCode.compareAndSet(0, EXIT_BASE + signal.getNumber())) {
      stop.run();
    } else if (signal.getNumber() != SIGHUP) {
      // A closing terminal sends SIGHUP twice, and systemd may send it after SIGTERM.
      Runtime.getRuntime().halt(EXIT_BASE + signal.getNumber());
    }
  }

  String howToRepeat() {
    return exitCode.get() == EXIT_BASE + SIGINT ? "Press Ctrl-C again" : "Send SIGTERM";
  }

  public boolean received() {
    return exitCode.get() != 0;
  }

  public int exitCodeOr(int otherwise) {
    return received() ? exitCode.get() : otherwise;
  }
}
