package dev.dedupscan.internal.image;

import dev.dedupscan.internal.scratch.Spool;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.internal.walk.Walker;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs a probe for each file of a growing list, on several threads. Adding a file never waits, and
 * threads start only as they are needed. Only the walking thread adds files and waits.
 */
final class ProbePool {
  private static final long STOP_CHECK_MILLIS = 100;

  private final Spool.Reader files;
  private final int mostThreads;
  private final Walker.Control control;
  private final FoundFile.Sink probe;
  private final Semaphore waiting = new Semaphore(0);
  private final AtomicInteger unfinished = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final List<Thread> threads = new ArrayList<>();

  ProbePool(Spool files, int mostThreads, Walker.Control control, FoundFile.Sink probe) {
    this.files = files.new Reader();
    this.mostThreads = mostThreads;
    this.control = control;
    this.probe = probe;
  }

  /** Says that the list has one more file. */
  void added() throws IOException {
    Failures.rethrow(failure.get());
    if (unfinished.incrementAndGet() > threads.size() && threads.size() < mostThreads) {
      threads.add(Threads.start("probe-" + threads.size(), this::work));
    }
    waiting.release();
  }

  private void work() {
    try {
      while (true) {
        waiting.acquireUninterruptibly();
        control.checkRunning();
        FoundFile file = FoundFile.decode(files.next());
        if (file == null || failure.get() != null) {
          return;
        }
        probe.accept(file);
        unfinished.decrementAndGet();
      }
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
    }
  }

  /** Lets each thread end when the list does, and waits for that unless the scan is stopped. */
  void finish() throws IOException {
    waiting.release(threads.size());
    for (Thread thread : threads) {
      while (thread.isAlive()) {
        control.checkRunning();
        Threads.join(thread, STOP_CHECK_MILLIS);
      }
    }
    Failures.rethrow(failure.get());
  }

  /**
   * Ends the threads without waiting, since one may hang on a dead mount. Any thread may call it.
   */
  void abandon() {
    failure.compareAndSet(null, new InterruptedIOException("the scan has been stopped"));
    waiting.release(mostThreads);
  }
}
