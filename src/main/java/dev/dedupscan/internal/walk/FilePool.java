package dev.dedupscan.internal.walk;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.scratch.Spool;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Does a job for each file that a walk adds, on several threads. Adding a file never waits. */
public final class FilePool implements Closeable {
  private final Spool files;
  private final WalkContext context;
  private final FoundFile.Sink job;
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
  private final ThreadPoolExecutor threads;

  public FilePool(String name, int count, WalkContext context, FoundFile.Sink job) {
    this.context = context;
    this.job = job;
    files = new Spool(context.scratch(), 4 * Sizes.MIB);
    // Each task works until the spool is empty. If the queue is full, a task in it will find the
    // file.
    threads =
        new ThreadPoolExecutor(count, count, 0, TimeUnit.SECONDS, new ArrayBlockingQueue<>(count));
    threads.setThreadFactory(task -> Threads.create(name, task));
    threads.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
  }

  public void add(FoundFile file) throws IOException {
    Failures.rethrow(failure.get());
    files.add(file.encode());
    threads.execute(this::work);
  }

  private void work() {
    try {
      for (byte[] file = files.poll(); file != null; file = files.poll()) {
        context.checkRunning();
        job.accept(Objects.requireNonNull(FoundFile.decode(file)));
      }
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
    }
  }

  /** Waits for all jobs, unless the scan is stopped: one of them may hang on a dead mount. */
  public void finish() throws IOException {
    threads.shutdown();
    while (!Uninterruptibles.awaitTerminationUninterruptibly(threads, 100, TimeUnit.MILLISECONDS)) {
      context.checkRunning();
    }
    Failures.rethrow(failure.get());
  }

  @Override
  public void close() throws IOException {
    threads.shutdown();
    files.close();
  }
}
