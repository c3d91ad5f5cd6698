package dev.dedupscan.internal.cli;

import java.util.concurrent.atomic.AtomicInteger;
import sun.misc.Signal;

/** Turns the first Ctrl-C or SIGTERM into an orderly stop, and the second into an exit at once. */
public final class Signals {
  private static final int EXIT_BASE = 128;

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
    }
    if (received()) {
      orderlyStop.run();
    }
  }

  private void handle(Signal signal) {
    if (exitCode.compareAndSet(0, EXIT_BASE + signal.getNumber())) {
      stop.run();
    } else {
      Runtime.getRuntime().halt(EXIT_BASE + signal.getNumber());
    }
  }

  public boolean received() {
    return exitCode.get() != 0;
  }

  public int exitCodeOr(int otherwise) {
    return received() ? exitCode.get() : otherwise;
  }
}
