package dev.dedupscan.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.util.Failures;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Counts the batches under way, and lets a scan be paused or stopped between them. Its monitor also
 * guards the queue of inputs, since the same threads wait for both. Thread-safe.
 */
final class WorkQueue {
  /** Enough for the walk to run well ahead of the readers, in a few MiB of heap. */
  private static final int QUEUE_LIMIT = 16_384;

  @GuardedBy("this")
  private final ArrayDeque<QueuedInput> queue = new ArrayDeque<>();

  private int batches;

  @GuardedBy("this")
  private int producers = 1;

  @GuardedBy("this")
  private boolean handingOut;

  @GuardedBy("this")
  private boolean awaitingHandOut;

  private boolean paused;
  private boolean leftUnread;
  private volatile boolean stopped;

  /** Blocks while the queue is full. */
  synchronized void offer(QueuedInput input) throws InterruptedIOException {
    while (queue.size() >= QUEUE_LIMIT && !stopped) {
      await(0);
    }
    checkRunning();
    queue.add(input);
    if (queue.size() == 1) {
      notifyAll();
    }
  }

  synchronized @Nullable QueuedInput poll() {
    if (queue.size() == QUEUE_LIMIT / 2) {
      notifyAll();
    }
    handingOut = !queue.isEmpty();
    return queue.poll();
  }

  /** Says that the input last polled has been handed out to its end. */
  synchronized void handedOut() {
    handingOut = false;
    if (awaitingHandOut && queue.isEmpty()) {
      notifyAll();
    }
  }

  /** Waits up to {@code millis}, and says whether every queued input has been handed out. */
  synchronized boolean awaitHandedOut(long millis) throws InterruptedIOException {
    if (hasInput() && millis > 0) {
      awaitingHandOut = true;
      await(millis);
      awaitingHandOut = false;
    }
    checkRunning();
    return !hasInput();
  }

  /** Waits for something to read and counts a batch for it; false if there will be nothing. */
  synchronized boolean enterReader() {
    while (!stopped && (paused || (!hasInput() && producers > 0))) {
      await(0);
    }
    boolean entered = !stopped && hasInput();
    batches += entered ? 1 : 0;
    return entered;
  }

  /** Counts a batch of pushed bytes. */
  synchronized void enter() throws InterruptedIOException {
    checkRunning();
    batches++;
  }

  synchronized void leave() {
    if (--batches == 0) {
      notifyAll();
    }
  }

  /** A producer is whatever may still bring input: the engine's owner, and each open stream. */
  synchronized void addProducer() throws InterruptedIOException {
    checkRunning();
    producers++;
  }

  synchronized void removeProducer() {
    if (!stopped && --producers == 0) {
      notifyAll();
    }
  }

  /** Lets no more batches start. */
  synchronized void pause() {
    paused = true;
  }

  /** Waits up to {@code millis} or until a stop comes, and says whether no batch is under way. */
  synchronized boolean awaitIdle(long millis) {
    boolean wasStopped = stopped;
    await(() -> batches == 0 || stopped != wasStopped, millis);
    return batches == 0;
  }

  synchronized void resume() {
    paused = false;
    notifyAll();
  }

  synchronized void stop() {
    stopped = true;
    notifyAll();
  }

  boolean isStopped() {
    return stopped;
  }

  /** Says that a stop has kept some blocks from being read, although they had been handed out. */
  synchronized void leaveUnread() {
    leftUnread = true;
  }

  /** Whether all input has been counted. */
  synchronized boolean isComplete() {
    return batches == 0 && producers == 0 && !hasInput() && !leftUnread;
  }

  /** Waits up to {@code millis}, and says whether all is counted or the scan has been stopped. */
  synchronized boolean awaitEnd(long millis) {
    return await(() -> isComplete() || stopped, millis);
  }

  @GuardedBy("this")
  private boolean await(BooleanSupplier reached, long millis) {
    long start = System.nanoTime();
    while (!reached.getAsBoolean()) {
      long left = millis - TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      if (left <= 0) {
        return false;
      }
      await(left);
    }
    return true;
  }

  @GuardedBy("this")
  private boolean hasInput() {
    return handingOut || !queue.isEmpty();
  }

  void checkRunning() throws InterruptedIOException {
    Failures.throwIfStopped(stopped);
  }

  /** An interrupt stops the scan. Its flag stays clear, so that later waits are not cut short. */
  @SuppressWarnings("WaitNotInLoop") // Every caller checks its condition again.
  @GuardedBy("this")
  private void await(long millis) {
    try {
      wait(millis);
    } catch (InterruptedException e) {
      stop();
    }
  }
}
