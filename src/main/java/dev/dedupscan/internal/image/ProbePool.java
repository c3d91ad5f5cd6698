package dev.dedupscan.internal.image;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.scratch.Spool;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Threads;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.internal.walk.WalkContext;
import java.io.IOException;
import java.io.Reader;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Runs a probe for each file of a growing spool, on several threads. Adding a file never waits. */
final class ProbePool {
  private final Spool.Reader files;
  private final WalkContext context;
  private final FoundFile.Sink probe;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  final ExecutorService threads;

  ProbePool(Spool files, int count, WalkContext context, FoundFile.Sink probe) {
    this.files = files.new Reader();
    this.context = context;
    this.probe = probe;
    // Each task probes until the spool ends. If the queue is full, a task in it will find the file.
    threads =
        new ThreadPoolExecutor(
            count,
            count,
            0,
            TimeUnit.SECONDS,
            new ArrayBlockingQueue<>(count),
            task -> Threads.create("probe", task),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Says that the spool has one more file. */
  void added() throws IOException {
    Failures.rethrow(failure.get());
    threads.execute(this::work);
  }

  private void work() {
    try {
      FoundFile.forEach(files, context, probe);
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
    }
  }

  /** Waits for all probes, unless the scan is stopped: one of them may hang on a dead mount. */
  void finish() throws IOException {
    threads.shutdown();
    while (!Uninterruptibles.awaitTerminationUninterruptibly(threads, 100, TimeUnit.MILLISECONDS)) {
      context.checkRunning();
    }
    Failures.rethrow(failure.get());
  }
}
