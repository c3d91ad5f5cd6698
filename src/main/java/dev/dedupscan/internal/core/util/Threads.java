package dev.dedupscan.internal.core.util;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts and awaits dedupscan's threads. They are never interrupted, since that would close the
 * file channel that they are in, for every thread.
 */
public final class Threads {
  private static final long POLL_MILLIS = 50;
  private static final long HUNG_NANOS = 2_000_000_000;

  private Threads() {}

  public static Thread create(String name, Runnable work) {
    Thread thread = new Thread(work, "dedupscan-" + name);
    thread.setDaemon(true);
    return thread;
  }

  public static Thread start(String name, Runnable work) {
    Thread thread = create(name, work);
    thread.start();
    return thread;
  }

  /** One of several numbered jobs. Calls with the same {@code thread} never overlap. */
  public interface Job {
    void run(int thread, int number) throws IOException;
  }

  /** Runs jobs on a few threads, and returns when none is running. The first failure ends them. */
  public static void runAll(int threads, int jobs, Job job) throws IOException {
    AtomicInteger next = new AtomicInteger();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    List<Thread> started = new ArrayList<>();
    for (int i = 0; i < Math.min(threads, jobs) && failure.get() == null; i++) {
      int thread = i;
      Runnable work =
          () -> {
            try {
              for (int n; failure.get() == null && (n = next.getAndIncrement()) < jobs; ) {
                job.run(thread, n);
              }
            } catch (Throwable e) {
              failure.compareAndSet(null, e);
            }
          };
      try {
        started.add(start("merge-" + i, work));
      } catch (OutOfMemoryError refused) {
        failure.compareAndSet(null, refused);
      }
    }
    started.forEach(Uninterruptibles::joinUninterruptibly);
    Failures.rethrow(failure.get());
  }

  /** Work that may fail. */
  public interface Task {
    void run() throws IOException;
  }

  /**
   * Runs a task that may hang in the kernel on a thread of its own, and leaves it behind once
   * {@code giveUp} says so. Returns whether it ended.
   */
  public static boolean runUntil(String name, Task task, BooleanSupplier giveUp)
      throws IOException {
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    Thread thread =
        start(
            name,
            () -> {
              try {
                task.run();
              } catch (Throwable e) {
                failure.set(e);
              }
            });
    while (thread.isAlive()) {
      if (giveUp.getAsBoolean()) {
        return false;
      }
      Uninterruptibles.joinUninterruptibly(thread, POLL_MILLIS, TimeUnit.MILLISECONDS);
    }
    Failures.rethrow(failure.get());
    return true;
  }

  /** The same, for a quick task that the scan can do without if the storage does not answer. */
  public static boolean runUnlessHung(String name, Task task) throws IOException {
    long start = System.nanoTime();
    return runUntil(name, task, () -> System.nanoTime() - start > HUNG_NANOS);
  }
}
