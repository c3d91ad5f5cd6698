package dev.dedupscan.internal.run.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;

/**
 * Tracks a row of ranges of one input in which nothing could be read, so that it is crossed in
 * growing steps. Thread-safe.
 */
final class DeadArea {
  /**
   * After each dead range, this fraction of the area so far is stepped over. Ten dead TiB then cost
   * about 400 ranges, and eight readers pass the far edge by at most a quarter of the area.
   */
  private static final int STEP_DIVISOR = 32;

  @GuardedBy("this")
  private long bytes;

  @GuardedBy("this")
  private long step;

  synchronized boolean isEntered() {
    return bytes > 0;
  }

  synchronized void addDead(long rangeBytes) {
    bytes += rangeBytes;
    step = bytes / STEP_DIVISOR;
  }

  synchronized void leave() {
    bytes = 0;
    step = 0;
  }

  /** The bytes to step over now, in whole units. */
  synchronized long takeStep(int unit) {
    long taken = step - step % unit;
    bytes += taken;
    step = 0;
    return taken;
  }
}
