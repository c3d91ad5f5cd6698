package dev.dedupscan.internal.source.walk;

import com.google.common.io.Closer;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.scratch.Spool;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.Threads;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The work that a walk has left, by device, and the threads that do it. Thread-safe.
 *
 * <p>The walk's own thread does all of it, in order, for as long as the storage answers at once. A
 * device that keeps it waiting gets threads of its own, and the walk goes on to the next.
 */
final class WalkQueue implements Closeable {
  /** A cached call takes far less than this. A device is slow once the excess adds up. */
  private static final long QUICK_CALL_NANOS = 50_000;

  private static final long SLOW_AFTER_NANOS = 20_000_000;

  /**
   * One long call may only mean that the thread was set aside, so it counts for no more than this.
   */
  private static final long LONGEST_CALL_NANOS = 4_000_000;

  private static final long POLL_MILLIS = 100;

  private final WalkContext context;
  private final int threadsPerDevice;
  private final Steps steps;
  private final PerDevice<Branch> branches = new PerDevice<>(Branch::new);
  private volatile int round;

  @GuardedBy("this")
  private int busy;

  @GuardedBy("this")
  private @Nullable Throwable failure;

  private volatile boolean closed;

  /** What a thread does with each kind of work. */
  interface Steps {
    void list(byte[] directory, Branch branch) throws IOException;

    /** Joins those who visit the entries of an open directory, and releases it. */
    void help(OpenDirectory directory, Branch branch) throws IOException;

    void revisit(byte[] postponed, Branch branch) throws IOException;
  }

  WalkQueue(WalkContext context, Steps steps) {
    this.context = context;
    this.threadsPerDevice = context.readers();
    this.steps = steps;
  }

  /** The part of the walk that lies on one device. */
  final class Branch implements Closeable {
    /** A stack, so that neither depth nor width costs memory. */
    private final Spool directories;

    private final List<Spool> postponed = new ArrayList<>();
    private final ArrayDeque<OpenDirectory> shared = new ArrayDeque<>();
    private long delayNanos;
    private volatile boolean slow;

    private Branch(int device) {
      directories = new Spool(context.scratch(), PerDevice.heapFor(device, Sizes.MIB));
      for (int i = 0; i < 2; i++) {
        postponed.add(new Spool(context.scratch(), PerDevice.heapFor(device, 2 * Sizes.MIB)));
      }
    }

    boolean isSlow() {
      return slow;
    }

    /** Takes the start of a call to the storage that has just returned. */
    void noteCall(long startedNanos) {
      if (slow) {
        return;
      }
      long nanos = Math.min(context.clock().nanos() - startedNanos, LONGEST_CALL_NANOS);
      delayNanos = Math.max(0, delayNanos + nanos - QUICK_CALL_NANOS);
      if (delayNanos > SLOW_AFTER_NANOS) {
        slow = true;
        for (int i = 0; i < threadsPerDevice; i++) {
          Threads.start("walker", () -> serve(this));
        }
      }
    }

    void add(byte[] directory) throws IOException {
      directories.add(directory);
      wake();
    }

    /** Keeps an entry for the first or the second round of {@link #finishPostponed}. */
    void postpone(byte[] entry, boolean second) throws IOException {
      postponed.get(second ? 1 : 0).add(entry);
      wake();
    }

    /** Lets threads that have no directory of their own help with this one. */
    void share(OpenDirectory directory) {
      synchronized (WalkQueue.this) {
        if (!closed) {
          shared.add(directory.retain());
        }
      }
      wake();
    }

    private Threads.@Nullable Task take() throws IOException {
      OpenDirectory open = shared.poll();
      if (open != null && open.hasEnded()) {
        return open::release;
      }
      // No more directories are open than there are threads.
      byte[] directory =
          shared.size() + 1 >= threadsPerDevice && open != null ? null : directories.pop();
      if (open != null) {
        shared.add(open);
      }
      if (directory != null) {
        return () -> steps.list(directory, this);
      }
      if (open != null) {
        open.retain();
        return () -> steps.help(open, this);
      }
      for (int i = 0; i < round; i++) {
        byte[] entry = postponed.get(i).poll();
        if (entry != null) {
          return () -> steps.revisit(entry, this);
        }
      }
      return null;
    }

    private boolean isEmpty() {
      return directories.isEmpty()
          && shared.isEmpty()
          && postponed.stream().limit(round).allMatch(Spool::isEmpty);
    }

    @Override
    public void close() throws IOException {
      try (Closer all = Closer.create()) {
        all.register(directories);
        postponed.forEach(all::register);
        for (OpenDirectory open : shared) {
          all.register(open::release);
        }
      }
    }
  }

  Branch branch(int device) {
    return branches.get(device);
  }

  private synchronized void wake() {
    notifyAll();
  }

  void checkRunning() throws InterruptedIOException {
    context.checkRunning();
    Failures.throwIfStopped(closed);
  }

  /** Does the work of the devices that are not slow. Only the walk's own thread calls it. */
  void work() throws IOException {
    for (Threads.Task task = takeQuick(); task != null; task = takeQuick()) {
      task.run();
    }
  }

  private synchronized Threads.@Nullable Task takeQuick() throws IOException {
    Failures.rethrow(failure);
    for (int device = 0; device < branches.count(); device++) {
      Threads.Task task = branch(device).slow ? null : branch(device).take();
      if (task != null) {
        return task;
      }
    }
    return null;
  }

  /** The same, and waits for the slow devices too. */
  void finish() throws IOException {
    do {
      work();
    } while (!awaitSlow());
  }

  /** Visits the postponed entries, all of the first round before any of the second. */
  void finishPostponed() throws IOException {
    for (int i = 0; i < 2; i++) {
      synchronized (this) {
        round = i + 1;
        notifyAll();
      }
      finish();
    }
    round = 0;
  }

  /** Returns whether all is done, or else after a while. */
  private synchronized boolean awaitSlow() throws IOException {
    Failures.rethrow(failure);
    checkRunning();
    boolean done = busy == 0;
    for (int device = 0; device < branches.count(); device++) {
      done &= branch(device).isEmpty();
    }
    if (!done) {
      await();
    }
    return done;
  }

  private void serve(Branch branch) {
    try {
      while (true) {
        awaitTask(branch).run();
        synchronized (this) {
          if (--busy == 0) {
            notifyAll();
          }
        }
      }
    } catch (Throwable e) {
      // The end of the walk comes as an exception too, which nobody looks at.
      synchronized (this) {
        failure = failure == null ? e : failure;
        notifyAll();
      }
    }
  }

  private synchronized Threads.Task awaitTask(Branch branch) throws IOException {
    while (true) {
      checkRunning();
      Threads.Task task = branch.take();
      if (task != null) {
        busy++;
        return task;
      }
      await();
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Every caller checks its condition again.
  private synchronized void await() throws InterruptedIOException {
    try {
      wait(POLL_MILLIS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      Failures.throwIfStopped(true);
    }
  }

  /** Threads that hang in the storage are left to end by themselves. */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    branches.close();
  }
}
