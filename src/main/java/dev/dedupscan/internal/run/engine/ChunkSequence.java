package dev.dedupscan.internal.run.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.ReadProgress;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the ranges of one input through its chunked cuts in order. Thread-safe.
 *
 * <p>Each range draws a ticket when it is handed out. Its thread reads it and looks for possible
 * boundaries like any other, and waits for its <i>turn</i> only to choose among them. The chunks
 * that end in the range are then its own to hash and compress, while the next range has the turn.
 *
 * <p>A thread that waits for its turn holds a core. So it asks for one only when the range before
 * has been <i>admitted</i> to one, and the wait can neither deadlock nor depend on the storage.
 *
 * <p>A range owns the chunks that <i>end</i> in it, after its start and up to its end. One that is
 * queued from the middle of an input must therefore be read from where a chunk is known to start.
 * That part, the <i>lead-in</i>, is cut but not counted.
 */
final class ChunkSequence {
  /** By the number of the cut. Null for the cuts that do not apply. */
  final @Nullable OpenChunk[] chunks;

  @GuardedBy("this")
  private int issued;

  @GuardedBy("this")
  private int admitted;

  @GuardedBy("this")
  private int passed;

  @GuardedBy("this")
  private boolean aborted;

  private ChunkSequence(@Nullable OpenChunk[] chunks) {
    this.chunks = chunks;
  }

  /** Null if no chunked cut applies to the range. */
  static @Nullable ChunkSequence of(List<Cut> cuts, Input.Range range, ReadProgress known)
      throws IOException {
    @Nullable OpenChunk @Nullable [] chunks = null;
    for (int cut = 0; cut < cuts.size(); cut++) {
      if (!cuts.get(cut).isFixed()
          && range.input().view().isCountedBy(cuts.get(cut))
          && (range.cut() == cut || range.cut() == Input.Gap.ALL_CUTS)) {
        chunks = chunks == null ? new OpenChunk[cuts.size()] : chunks;
        chunks[cut] = open(range, cut, known);
      }
    }
    return chunks == null ? null : new ChunkSequence(chunks);
  }

  private static OpenChunk open(Input.Range range, int cut, ReadProgress known) throws IOException {
    Input input = range.input();
    ReadProgress.ChunkStart start =
        range.from() == 0
            ? ReadProgress.ChunkStart.FIRST
            : known.chunkStart(input, cut, range.from());
    boolean forced =
        range.to() < input.size() && known.chunkStart(input, cut, range.to()).at() == range.to();
    return new OpenChunk(start.at(), start.unbroken() ? range.from() : 0, forced ? range.to() : -1);
  }

  /** Where reading must start. */
  long firstOffset() {
    long first = Long.MAX_VALUE;
    for (OpenChunk chunk : chunks) {
      first = chunk == null ? first : Math.min(first, chunk.start);
    }
    return first;
  }

  synchronized int issue() {
    return issued++;
  }

  synchronized void awaitAdmission(int ticket) {
    while (admitted < ticket && !aborted) {
      pause();
    }
  }

  synchronized void admit(int ticket) {
    admitted = Math.max(admitted, ticket + 1);
    notifyAll();
  }

  /** Returns false if the scan has failed, and the turn will never come. */
  synchronized boolean awaitTurn(int ticket) {
    while (passed < ticket && !aborted) {
      pause();
    }
    return !aborted;
  }

  synchronized void pass(int ticket) {
    passed = ticket + 1;
    admit(ticket);
  }

  /** Ends all waiting, since some range will never have its turn. */
  synchronized void abort() {
    aborted = true;
    notifyAll();
  }

  @SuppressWarnings("WaitNotInLoop") // Both callers check their condition again.
  private void pause() {
    try {
      wait();
    } catch (InterruptedException e) {
      // Nothing interrupts the engine's threads, and a stop must still let this range be counted.
    }
  }

  /** In a range's turn, says that it was not read. No chunk after it can be found in this run. */
  void block(Batch.Range range, Batch.Kind kind, ReadProgress progress) throws IOException {
    for (OpenChunk chunk : chunks) {
      if (chunk != null && chunk.blockedBy == null) {
        chunk.blockedBy = kind;
      }
    }
    if (!range.leadIn) {
      record(range.input(), range.ownedStart, progress);
      record(range.input(), range.ownedEnd, progress);
    }
  }

  /** Tells the journal from where a later run can find the chunks that end after this offset. */
  void record(Input input, long offset, ReadProgress progress) throws IOException {
    for (int cut = 0; cut < chunks.length; cut++) {
      OpenChunk chunk = chunks[cut];
      if (chunk != null) {
        progress.noteChunkStart(input, cut, offset, chunk.startFor(offset));
      }
    }
  }
}
