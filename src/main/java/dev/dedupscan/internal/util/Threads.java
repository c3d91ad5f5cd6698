package dev.dedupscan.internal.util;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Starts and awaits dedupscan's threads. They are never interrupted, since that would close the
 * file channel that they are in, for every thread.
 */
public final class Threads {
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
}
