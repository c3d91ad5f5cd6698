package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.ReadProgress;
import dev.dedupscan.internal.source.content.OpenInput;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A range of an input that waits for the readers, or is being handed out to them. */
final class QueuedInput {
  final OpenInput source;
  final Input.Range range;
  final DeadArea deadArea = new DeadArea();

  /** Null if it has no chunked cut. */
  final @Nullable ChunkSequence sequence;

  /** Where reading starts, which is before the range if that needs a lead-in. */
  final long first;

  /** Only the dispatcher writes this. */
  volatile long next;

  /** Whether reading it takes a core, to decompress. */
  volatile boolean compressed;

  /** The last hole that a reader has found, so that the rest of it is handed out at once. */
  private volatile Hole hole = Hole.NONE;

  private record Hole(long start, long end) {
    static final Hole NONE = new Hole(0, 0);
  }

  QueuedInput(
      Input.Range range,
      @Nullable ChunkSequence sequence,
      Findings findings,
      Cataloguer catalog,
      BooleanSupplier stopped) {
    this.range = range;
    source = new OpenInput(range, findings, catalog, stopped);
    this.sequence = sequence;
    first = sequence == null ? range.from() : sequence.firstOffset();
    next = first;
    // This keeps it open from one range to the next, until the dispatcher is done with it.
    source.retain();
  }

  void foundHole(long start, long end) {
    hole = new Hole(start, end);
  }

  /** The end of the hole that this offset is known to lie in, or no more than the offset. */
  long holeEnd(long offset) {
    Hole known = hole;
    return known.start <= offset ? known.end : 0;
  }

  /** Tells the journal how far it has been handed out. */
  void record(ReadProgress progress) throws IOException {
    if (next >= (range.gap() == null ? range.input().size() : range.to())) {
      progress.reached(range, ReadProgress.DONE);
    } else if (next > range.from()) {
      progress.reached(range, next);
    }
  }

  /** The same for one that is half read, once all that has been handed out is counted. */
  void recordPause(ReadProgress progress) throws IOException {
    record(progress);
    if (sequence != null && next > range.from()) {
      sequence.record(range.input(), next, progress);
    }
  }
}
