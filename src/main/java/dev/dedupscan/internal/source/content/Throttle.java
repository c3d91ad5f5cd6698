package dev.dedupscan.internal.source.content;

import com.google.common.util.concurrent.RateLimiter;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.util.Sizes;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Caps the bytes that all readers together take in a second. Thread-safe.
 *
 * <p>Guava's limiter lets a request pass at once and makes the next one wait. So a read is paid for
 * in steps of 5 ms, and only its last step passes before its time.
 */
final class Throttle {
  private static final int STEPS_PER_SECOND = 200;
  private static final int LEAST_READS_PER_SECOND = 8;

  private final long bytesPerSecond;
  private final ReentrantLock turn = new ReentrantLock(true);

  @GuardedBy("turn")
  private @Nullable RateLimiter limiter;

  /** A rate of 0 caps nothing. */
  Throttle(long bytesPerSecond) {
    this.bytesPerSecond = bytesPerSecond;
  }

  /** How much of a request to read at once, so that a low rate does not come in rare bursts. */
  int portion(int wanted) {
    long most = Sizes.roundUp(bytesPerSecond / LEAST_READS_PER_SECOND + 1, RangeLayout.ALIGNMENT);
    return bytesPerSecond == 0 ? wanted : (int) Math.min(wanted, most);
  }

  void pay(int bytes) {
    if (bytesPerSecond == 0) {
      return;
    }
    turn.lock();
    try {
      if (limiter == null) {
        // Made at the first read, since a limiter saves up credit while it is idle.
        limiter = RateLimiter.create((double) bytesPerSecond);
      }
      long step = Math.max(1, bytesPerSecond / STEPS_PER_SECOND);
      for (long owed = bytes; owed > 0; owed -= step) {
        limiter.acquire((int) Math.min(owed, step));
      }
    } finally {
      turn.unlock();
    }
  }
}
