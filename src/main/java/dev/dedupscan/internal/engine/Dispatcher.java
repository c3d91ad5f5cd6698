package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Hands out ranges to the readers, one input after another and each from front to back. So a disk
 * sees nearly sequential reads, and one offset says how far a paused scan has come.
 */
final class Dispatcher {
  /** An input with more chunks than this is opened here, to step over its long holes at once. */
  private static final int HOLE_SEARCH_CHUNKS = 8;

  private final WorkQueue gate;
  private final RangeLayout chunking;
  private final ReadProgress ledger;
  private final Object turn = new Object();
  private volatile @Nullable OpenInput current;

  Dispatcher(WorkQueue gate, RangeLayout chunking, ReadProgress ledger) {
    this.gate = gate;
    this.chunking = chunking;
    this.ledger = ledger;
  }

  /** Lists pieces in an empty batch that has entered the gate. */
  void assign(Batch batch) throws IOException {
    synchronized (turn) {
      while (true) {
        OpenInput reading = current == null ? gate.poll() : current;
        current = reading;
        if (reading == null || !addPiece(reading, batch)) {
          return;
        }
        if (reading.next == reading.to) {
          current = null;
          gate.handedOut();
          reading.release();
          ledger.reached(reading.input, ReadProgress.DONE);
        }
      }
    }
  }

  private boolean addPiece(OpenInput reading, Batch batch) {
    long start = reading.next;
    long size = reading.input.info().size();
    if (reading.isUnopenable()) {
      reading.next = reading.to;
      return true;
    }
    long holeEnd = longHoleEnd(reading);
    boolean allHole = holeEnd > start;
    long ownedEnd = allHole ? holeEnd : Math.min(reading.to, chunking.chunkEnd(start));
    long end = Math.min(size, chunking.reach(ownedEnd));
    if (!batch.hasRoom(allHole ? 0 : end - start)) {
      return false;
    }
    BufferedRange piece = batch.add(start, ownedEnd, end, allHole);
    piece.reading = reading;
    piece.tag = ScanPlan.tag(reading.input.volume(), reading.input.repeat());
    piece.place = reading.input.place();
    reading.retain();
    reading.next = ownedEnd;
    return true;
  }

  /** The end of the chunks, from the next on, whose blocks all lie in a hole. */
  private long longHoleEnd(OpenInput reading) {
    long size = reading.input.info().size();
    Content content =
        size > (long) HOLE_SEARCH_CHUNKS * chunking.chunkBytes ? reading.content() : null;
    if (content == null || content.size() < size) {
      return 0;
    }
    try {
      long data = content.nextData(reading.next);
      return Math.min(reading.to, data >= size ? size : chunking.lastBoundaryClearOf(data));
    } catch (IOException e) {
      // The reader will meet the same fault, and account for it.
      return 0;
    }
  }

  /** Enters the half-read input, if any, in the ledger. No batch may be under way. */
  void recordCurrent() throws IOException {
    OpenInput reading = current;
    if (reading != null && reading.next > 0) {
      ledger.reached(reading.input, reading.isUnopenable() ? ReadProgress.DONE : reading.next);
    }
  }

  /** Closes the half-read input of a stopped scan. */
  void close() {
    OpenInput reading = current;
    current = null;
    if (reading != null) {
      reading.release();
    }
  }
}
