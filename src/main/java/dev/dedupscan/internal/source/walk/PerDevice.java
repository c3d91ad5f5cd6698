package dev.dedupscan.internal.source.walk;

import com.google.common.io.Closer;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.scratch.Spool;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/** One of something for each device, made when it is first asked for. Thread-safe. */
public final class PerDevice<T extends Closeable> implements Closeable {
  private final IntFunction<T> maker;
  private final List<T> made = new CopyOnWriteArrayList<>();

  public PerDevice(IntFunction<T> maker) {
    this.maker = maker;
  }

  /** A spool for each device. Only the first gets so much heap, so that their sum stays small. */
  public static PerDevice<Spool> spools(ScratchSpace scratch, int heapBytes) {
    return new PerDevice<>(device -> new Spool(scratch, heapFor(device, heapBytes)));
  }

  static int heapFor(int device, int ofFirst) {
    return device == 0 ? ofFirst : ofFirst / Budget.MAX_DEVICES;
  }

  public T get(int device) {
    if (device >= made.size()) {
      synchronized (this) {
        while (device >= made.size()) {
          made.add(maker.apply(made.size()));
        }
      }
    }
    return made.get(device);
  }

  /** The devices so far are numbered from 0 up to this. */
  public int count() {
    return made.size();
  }

  @Override
  public void close() throws IOException {
    try (Closer all = Closer.create()) {
      for (T one : made) {
        all.register(one);
      }
    }
  }
}
