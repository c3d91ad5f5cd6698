package dev.dedupscan.internal.index;

import java.util.ArrayDeque;
import java.util.function.Supplier;

/** Keeps buffers for reuse. Garbage would let the heap, and so resident memory, swell. */
final class BufferPool<T> {
  private final ArrayDeque<T> idle = new ArrayDeque<>();
  private final Supplier<T> maker;

  BufferPool(Supplier<T> maker) {
    this.maker = maker;
  }

  synchronized T take() {
    T buffer = idle.poll();
    return buffer == null ? maker.get() : buffer;
  }

  synchronized void give(T buffer) {
    idle.push(buffer);
  }
}
