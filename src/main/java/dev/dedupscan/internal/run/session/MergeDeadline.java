package dev.dedupscan.internal.run.session;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.util.Clock;
import dev.dedupscan.internal.core.util.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.function.LongSupplier;

/**
 * Lets a stop cut the final merge short. Merging a large index takes hours, which a stop must not
 * wait for where a checkpoint keeps the work.
 */
public final class MergeDeadline {
  /**
   * A merge goes on for this long after a stop, which leaves time for a checkpoint and a report.
   */
  private static final long AFTER_STOP_MILLIS = 8000;

  /** One that starts later, such as a save after the report, still gets this long. */
  private static final long LEAST_NANOS = 3_000_000_000L;

  private static final int ENTRIES_PER_CHECK = 1 << 16;

  private final LongSupplier millisSinceStop;
  private final Clock clock;
  private final long startedNanos;
  private volatile boolean passed;

  MergeDeadline(Clock clock, LongSupplier millisSinceStop) {
    this.clock = clock;
    startedNanos = clock.nanos();

    this.millisSinceStop = millisSinceStop;
  }

  public static MergeDeadline never() {
    return new MergeDeadline(Clock.SYSTEM, () -> 0);
  }

  /** Whether it has made a reading of the entries fail. */
  boolean hasPassed() {
    return passed;
  }

  void check() throws InterruptedIOException {
    if (millisSinceStop.getAsLong() > AFTER_STOP_MILLIS
        && clock.nanos() - startedNanos > LEAST_NANOS) {
      passed = true;
    }
    Failures.throwIfStopped(passed);
  }

  EntrySource limit(EntrySource entries) {
    return (stream, shard) -> open(entries, stream, shard);
  }

  private EntryCursor open(EntrySource entries, int stream, int shard) throws IOException {
    check();
    return new EntryCursor.Filter(entries.open(stream, shard)) {
      private int read;

      @Override
      public boolean next() throws IOException {
        if (++read % ENTRIES_PER_CHECK == 0) {
          check();
        }
        if (!source.next()) {
          return false;
        }
        takeEntryAndSizes(source);
        return true;
      }
    };
  }
}
