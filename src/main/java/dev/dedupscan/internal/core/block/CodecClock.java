package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.Sizes;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;

/** Times a cut's codecs on a few of the blocks that one worker compresses. Not thread-safe. */
public final class CodecClock {
  /** One block is timed for so many bytes, which keeps the clocks' own cost out of sight. */
  private static final int BYTES_BETWEEN = Sizes.MIB;

  /** The bytes that were timed. */
  public long bytes;

  /** What each codec took for them. */
  public final long[] nanos;

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final int blocksBetween;
  private long untilNext;
  private long startedOnCore;
  private long started;

  CodecClock(int codecs, int blocksBetween) {
    this.blocksBetween = blocksBetween;
    nanos = new long[codecs];
  }

  /** Says whether this block is one to time. */
  boolean takes(int length) {
    untilNext -= length;
    if (untilNext > 0) {
      return false;
    }
    untilNext = Math.max(BYTES_BETWEEN, (long) blocksBetween * length);
    bytes += length;
    return true;
  }

  void start() {
    startedOnCore = threads.getCurrentThreadCpuTime();
    started = System.nanoTime();
  }

  /** The thread's own clock is slow to read, and the other goes on while the thread has no core. */
  void stop(int codec) {
    long passed = System.nanoTime() - started;
    long onCore = threads.getCurrentThreadCpuTime() - startedOnCore;
    nanos[codec] += onCore > 0 ? Math.min(passed, onCore) : passed;
  }

  public void reset() {
    bytes = 0;
    Arrays.fill(nanos, 0);
  }
}
