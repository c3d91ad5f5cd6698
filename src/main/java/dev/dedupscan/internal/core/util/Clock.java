package dev.dedupscan.internal.core.util;

import com.google.common.util.concurrent.Uninterruptibles;
import java.util.concurrent.TimeUnit;

/** The time, for everything in a scan that has a limit or waits. Tests set it by hand. */
public interface Clock {
  Clock SYSTEM = new Clock() {};

  /** A time that only rises, from no particular start. */
  default long nanos() {
    return System.nanoTime();
  }

  default long millisSince1970() {
    return System.currentTimeMillis();
  }

  default void sleep(long millis) {
    Uninterruptibles.sleepUninterruptibly(millis, TimeUnit.MILLISECONDS);
  }
}
