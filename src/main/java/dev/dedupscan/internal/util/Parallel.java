package dev.dedupscan.internal.util;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs numbered jobs on a few threads. */
public final class Parallel {
  private Parallel() {}

  /** One job. Calls with the same {@code thread} never overlap. */
  @FunctionalInterface
  public interface Job {
    void run(int thread, int number) throws IOException;
  }

  /** Returns when no job is running. The first failure ends the rest, and is thrown. */
  public static void run(int threads, int jobs, Job job) throws IOException {
    AtomicInteger next = new AtomicInteger();
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    List<Thread> started = new ArrayList<>();
    for (int i = 0; i < Math.min(threads, jobs) && failure.get() == null; i++) {
      int thread = i;
      Runnable work =
          () -> {
            try {
              for (int number = next.getAndIncrement();
                  number < jobs && failure.get() == null;
                  number = next.getAndIncrement()) {
                job.run(thread, number);
              }
            } catch (Throwable e) {
              failure.compareAndSet(null, e);
            }
          };
      try {
        started.add(Threads.start("merge-" + i, work));
      } catch (OutOfMemoryError refused) {
        failure.compareAndSet(null, refused);
      }
    }
    for (Thread thread : started) {
      Threads.join(thread);
    }
    Failures.rethrow(failure.get());
  }
}
