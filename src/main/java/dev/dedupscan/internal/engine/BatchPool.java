package dev.dedupscan.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Passes a fixed set of batches from those who fill them to the workers, and back. Thread-safe. */
final class BatchPool {
  private final Batch endMarker = new Batch(0);

  /** Used as a stack, so that a small scan reuses a few batches and never allocates the rest. */
  private final BlockingDeque<Batch> empty = new LinkedBlockingDeque<>();

  private final BlockingQueue<Batch> full = new LinkedBlockingQueue<>();

  BatchPool(int batches, int bufferBytes) {
    for (int i = 0; i < batches; i++) {
      empty.add(new Batch(bufferBytes));
    }
  }

  Batch takeEmpty() {
    return Uninterruptibles.takeUninterruptibly(empty);
  }

  void putEmpty(Batch batch) {
    batch.clear();
    empty.push(batch);
  }

  /** Returns null once the pool has ended. */
  @Nullable Batch takeFull() {
    Batch batch = Uninterruptibles.takeUninterruptibly(full);
    if (batch.equals(endMarker)) {
      end();
      return null;
    }
    return batch;
  }

  void putFull(Batch batch) {
    full.add(batch);
  }

  void end() {
    full.add(endMarker);
  }
}
