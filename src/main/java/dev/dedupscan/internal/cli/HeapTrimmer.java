package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.core.util.Clock;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.Threads;

/**
 * Keeps the heap of a plain {@code java -jar} close to what is live. With its defaults the JVM lets
 * garbage fill a heap in proportion to the machine's memory, and a jar cannot set the options that
 * the launcher uses against that.
 */
final class HeapTrimmer {
  private static final long GARBAGE_BYTES = 48L * Sizes.MIB;
  private static final long POLL_MILLIS = 10;

  private HeapTrimmer() {}

  /** Only for a program that owns its JVM. */
  static void start() {
    Threads.start("heap-trimmer", HeapTrimmer::run);
  }

  private static void run() {
    Runtime jvm = Runtime.getRuntime();
    for (long live = 0; ; Clock.SYSTEM.sleep(POLL_MILLIS)) {
      long used = jvm.totalMemory() - jvm.freeMemory();
      live = Math.min(live, used);
      // A collection takes time in proportion to what is live, so a large heap may hold more
      // garbage.
      if (used > live + Math.max(GARBAGE_BYTES, live / 2)) {
        System.gc();
        live = jvm.totalMemory() - jvm.freeMemory();
      }
    }
  }
}
