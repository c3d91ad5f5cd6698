package dev.dedupscan.internal.engine;

import java.util.ArrayDeque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** Passes a fixed set of batches from those who fill them to the workers, and back. Thread-safe. */
final class BatchPool {
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition returned = lock.newCondition();
  private final Condition arrived = lock.newCondition();
  private final ArrayDeque<Batch> empty = new ArrayDeque<>();
  private final ArrayDeque<Batch> full = new ArrayDeque<>();
  private boolean ended;

  BatchPool(int batches, int bufferBytes) {
    for (int i = 0; i < batches; i++) {
      empty.add(new Batch(bufferBytes));
    }
  }

  Batch takeEmpty() {
    lock.lock();
    try {
      while (empty.isEmpty()) {
        returned.awaitUninterruptibly();
      }
      return empty.pop();
    } finally {
      lock.unlock();
    }
  }

  void putEmpty(Batch batch) {
    batch.clear();
    lock.lock();
    try {
      empty.push(batch);
      returned.signal();
    } finally {
      lock.unlock();
    }
  }

  /** Returns null once the queue has ended. */
  @Nullable Batch takeFull() {
    lock.lock();
    try {
      while (full.isEmpty() && !ended) {
        arrived.awaitUninterruptibly();
      }
      return full.poll();
    } finally {
      lock.unlock();
    }
  }

  void putFull(Batch batch) {
    lock.lock();
    try {
      full.add(batch);
      arrived.signal();
    } finally {
      lock.unlock();
    }
  }

  void end() {
    lock.lock();
    try {
      ended = true;
      arrived.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
