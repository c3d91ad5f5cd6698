package dev.dedupscan.internal.source.os;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.core.util.InliningBarrier;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Sees every call to the scanned storage. It repeats those that fail in a way that may pass, and
 * knows which ones hang. Thread-safe.
 *
 * <p>A bad sector and an outage give the same error, so each is waited for. To bound what a lasting
 * fault costs, a wait that was in vain is followed by a time in which nothing is waited for.
 */
public final class StorageWatch {
  private static final Duration PATIENCE = Duration.ofSeconds(6);
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final int IMPATIENCE_FACTOR = 10;

  private final BooleanSupplier stopped;
  private final long patienceNanos;
  private final Set<Pending> pending = ConcurrentHashMap.newKeySet();
  private volatile long patientFrom = System.nanoTime();

  /** One call to the storage. */
  interface Call<T> {
    T run() throws IOException;
  }

  private static final class Pending {
    final Supplier<byte[]> path;
    final long startedNanos = System.nanoTime();

    Pending(Supplier<byte[]> path) {
      this.path = path;
    }
  }

  public StorageWatch(BooleanSupplier stopped) {
    this(stopped, PATIENCE);
  }

  StorageWatch(BooleanSupplier stopped, Duration patience) {
    this.stopped = stopped;
    patienceNanos = patience.toNanos();
  }

  <T> T retry(Supplier<byte[]> path, Call<T> call) throws IOException {
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE_MILLIS; ; pause *= 2) {
      try {
        return InliningBarrier.call(() -> once(path, call));
      } catch (IOException e) {
        if (!SystemError.mayPass(e) || !waitToRetry(start, pause)) {
          throw e;
        }
      }
    }
  }

  <T> T once(Supplier<byte[]> path, Call<T> call) throws IOException {
    Pending made = new Pending(path);
    pending.add(made);
    try {
      return call.run();
    } finally {
      pending.remove(made);
    }
  }

  private boolean waitToRetry(long start, long pauseMillis) {
    long now = System.nanoTime();
    if (now - patientFrom < 0) {
      return false;
    }
    if (now - start > patienceNanos) {
      patientFrom = now + IMPATIENCE_FACTOR * patienceNanos;
      return false;
    }
    for (long left = pauseMillis; left > 0 && !stopped.getAsBoolean(); left -= FIRST_PAUSE_MILLIS) {
      Uninterruptibles.sleepUninterruptibly(FIRST_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }
    return !stopped.getAsBoolean();
  }

  /** The paths on which a call has been waiting for at least so long. */
  public Set<String> hungFor(Duration time) {
    Set<String> paths = new TreeSet<>();
    for (Pending call : pending) {
      if (System.nanoTime() - call.startedNanos >= time.toNanos()) {
        paths.add(PathNames.name(call.path.get()));
      }
    }
    return paths;
  }
}
