package dev.dedupscan.internal.run.engine;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Measures how long a thread took for something, and how much of that it spent off the processor.
 */
final class WaitClock {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  long nanos;
  long waitedNanos;
  private long startedNanos;
  private long startedCpuNanos;

  void start() {
    startedCpuNanos = cpuNanos();
    startedNanos = System.nanoTime();
  }

  void stop() {
    nanos = System.nanoTime() - startedNanos;
    waitedNanos = nanos - (cpuNanos() - startedCpuNanos);
  }

  /** Where the JVM cannot tell, all time passes for waiting. */
  private static long cpuNanos() {
    return THREADS.isCurrentThreadCpuTimeSupported() ? THREADS.getCurrentThreadCpuTime() : 0;
  }
}
