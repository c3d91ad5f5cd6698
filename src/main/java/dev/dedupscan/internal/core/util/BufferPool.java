package dev.dedupscan.internal.core.util;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Keeps buffers for reuse. Garbage would let the heap, and so resident memory, swell. */
public final class BufferPool<T> {
  @GuardedBy("this")
  private final ArrayDeque<T> idle = new ArrayDeque<>();

  private final Supplier<T> maker;

  public BufferPool(Supplier<T> maker) {
    this.maker = maker;
  }

  public synchronized T take() {
    T buffer = idle.poll();
    return buffer == null ? maker.get() : buffer;
  }

  public synchronized void give(T buffer) {
    idle.push(buffer);
  }

  public synchronized void forEach(Consumer<T> action) {
    idle.forEach(action);
  }

  public synchronized void drain(Consumer<T> release) {
    idle.forEach(release);
    idle.clear();
  }
}
