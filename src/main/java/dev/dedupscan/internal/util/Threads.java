package dev.dedupscan.internal.util;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.TimeUnit;

/**
 * Starts and awaits dedupscan's threads. They are never interrupted, since that would close the
 * file channel that they are in, for every thread.
 */
public final class Threads {
  private Threads() {}

  public static Thread start(String name, Runnable work) {
    Thread thread = new Thread(work, "dedupscan-" + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Waits through interrupts, and passes them on afterwards. */
  public static void join(Thread thread) {
    Uninterruptibles.joinUninterruptibly(thread);
  }

  public static void join(Thread thread, long millis) {
    Uninterruptibles.joinUninterruptibly(thread, millis, TimeUnit.MILLISECONDS);
  }
}
