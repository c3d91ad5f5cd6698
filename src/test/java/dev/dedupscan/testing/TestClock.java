package dev.dedupscan.testing;

import dev.dedupscan.internal.core.util.Clock;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The real time, but for the jumps that a test makes. Sleeping is such a jump. */
public final class TestClock implements Clock {
  private final AtomicLong skippedNanos = new AtomicLong();

  public void advance(Duration time) {
    skippedNanos.addAndGet(time.toNanos());
  }

  @Override
  public long nanos() {
    return System.nanoTime() + skippedNanos.get();
  }

  @Override
  public void sleep(long millis) {
    advance(Duration.ofMillis(millis));
  }
}
