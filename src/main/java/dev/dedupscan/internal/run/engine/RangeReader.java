package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.OpenInput;
import dev.dedupscan.internal.source.content.Zeros;
import dev.dedupscan.internal.source.storage.SystemError;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Reads ranges into their batch's buffer, stepping over holes and bad areas.
 *
 * <p>After a failed read it goes on sector by sector. In a row of bad sectors its steps grow, as
 * those of ddrescue do, and from the first good one it reads back to the area's far edge. So only
 * good sectors that lie between bad ones can be lost. {@link DeadArea} takes over where whole
 * ranges are bad.
 */
final class RangeReader {
  /** The page cache fails a whole page for one bad sector, so finer retries would gain nothing. */
  private static final int SECTOR = RangeLayout.ALIGNMENT;

  /** So many bad sectors in a row are each tried, before the steps grow. */
  private static final int SINGLE_STEPS = 8;

  /** Asking a server for holes costs more than reading so many bytes. */
  private static final int SMALL_INPUT = 64 * Sizes.KIB;

  /** No file system has smaller holes. */
  private static final int LEAST_HOLE = 512;

  private final QueuedInput queued;
  private final Content content;
  private final Batch.Range range;
  private final ByteBuffer buffer;
  private boolean damaged;
  private boolean anyRead;

  private RangeReader(QueuedInput queued, Content content, Batch.Range range, ByteBuffer buffer) {
    this.queued = queued;
    this.content = content;
    this.range = range;
    this.buffer = buffer;
  }

  static Batch.Kind kindFor(OpenInput.State state) {
    return switch (state) {
      case READABLE -> Batch.Kind.BYTES;
      case ABSENT -> Batch.Kind.UNREAD;
      case FAILED -> Batch.Kind.LOST;
    };
  }

  static void read(QueuedInput queued, Batch.Range range, Batch batch) {
    if (range.kind != Batch.Kind.BYTES || range.end == range.start) {
      return;
    }
    Content content = queued.source.content();
    if (content == null) {
      range.kind = kindFor(queued.source.state());
    } else {
      new RangeReader(queued, content, range, batch.buffer()).read();
      if (!queued.compressed && content.isCompressed()) {
        queued.compressed = true;
      }
    }
  }

  private void read() {
    if (content.size() < range.end) {
      endAt(Math.max(range.start, content.size()));
    }
    boolean readFirst = content.size() <= SMALL_INPUT;
    if (readFirst) {
      readData(range.start, range.end);
    }
    if (!readFirst || mayHoldHole()) {
      crossHoles(readFirst);
    }
    if (range.kind == Batch.Kind.BYTES
        && range.cut == Input.Gap.ALL_CUTS
        && !range.alias
        && !range.leadIn
        && anyRead) {
      examine();
    }
    if (range.kind == Batch.Kind.HOLE || anyRead || damaged || !range.holes.isEmpty()) {
      queued.deadArea.leave();
    } else if (!range.unreadable.isEmpty()) {
      queued.deadArea.addDead(range.end - range.start);
      if (range.kind == Batch.Kind.BYTES && range.unreadable.covers(range.start, range.end)) {
        // One gap then serves all cuts, so a retry crosses the area once.
        range.kind = Batch.Kind.LOST;
      }
    }
  }

  /** A range of a single cut has been read before, so each byte is examined only once. */
  private void examine() {
    long to = Math.min(range.ownedEnd, range.end);
    range.unreadable.fillWithZeros(buffer.clear(), index(range.start) - range.start, to);
    range.found = content.examine(buffer, index(range.ownedStart), range.ownedStart, to);
  }

  private boolean mayHoldHole() {
    buffer.clear();
    for (long offset = range.start; isBefore(offset, range.end); offset += LEAST_HOLE) {
      if (Zeros.all(buffer, index(offset), (int) Math.min(LEAST_HOLE, range.end - offset))) {
        return range.unreadable.isEmpty();
      }
    }
    return false;
  }

  /** Lists the holes, and reads what lies between them if that is still to do. */
  private void crossHoles(boolean alreadyRead) {
    for (long offset = range.start; isBefore(offset, range.end); ) {
      long data = offset;
      long hole = range.end;
      try {
        data = Math.min(range.end, nextData(offset));
        hole =
            data == range.end
                ? data
                : Math.min(range.end, Math.max(data + 1, content.nextHole(data)));
      } catch (IOException e) {
        // Reading is right for holes too, and finds out which sectors the fault takes.
      }
      if (offset == range.start && data == range.end) {
        range.kind = Batch.Kind.HOLE;
        return;
      }
      if (data > offset) {
        range.holes.add(offset, data);
        Zeros.fill(buffer.clear(), index(offset), (int) (data - offset));
      }
      if (!alreadyRead) {
        readData(data, hole);
      }
      offset = hole;
    }
  }

  private long nextData(long offset) throws IOException {
    long data = content.nextData(offset);
    long size = queued.source.input.size();
    if (data > range.end && content.size() >= size) {
      // A hole at the end of the input has no block that reaches past it.
      queued.foundHole(offset, data >= size ? Long.MAX_VALUE : data);
    }
    return data;
  }

  private boolean isBefore(long offset, long limit) {
    return range.kind == Batch.Kind.BYTES && offset < Math.min(limit, range.end);
  }

  private void readData(long from, long to) {
    boolean inDeadArea = queued.deadArea.isEntered();
    long offset = from;
    try {
      while (isBefore(offset, to)) {
        offset += readSome(offset, to);
      }
    } catch (IOException e) {
      leaveIfStopping(e);
    }
    while (isBefore(offset, to)) {
      boolean presumedBad = inDeadArea && !anyRead;
      if (presumedBad || !readSector(offset, to)) {
        offset = crossBadArea(offset, to, presumedBad);
      } else {
        offset = sectorEnd(offset, to);
      }
    }
  }

  /** Returns where reading goes on. In a dead area only the last sector is tried at first. */
  private long crossBadArea(long from, long to, boolean inDeadArea) {
    long bad = inDeadArea ? from : sectorEnd(from, to);
    long last = Math.max(from, Math.min(to, range.end) - 1 & -SECTOR);
    long good = to;
    for (int tries = 1; isBefore(bad, to) && !damaged; tries++) {
      long step =
          inDeadArea ? to - from : tries < SINGLE_STEPS ? 0 : (long) SECTOR << tries - SINGLE_STEPS;
      long next = Math.max(bad, Math.min(last, bad + step & -SECTOR));
      if (readSector(next, to)) {
        good = next;
        break;
      }
      bad = sectorEnd(next, to);
    }
    if (good == to) {
      range.unreadable.add(from, bad);
      return bad;
    }
    long edge = good;
    while (edge > bad
        && range.kind == Batch.Kind.BYTES
        && readSector(Math.max(bad, edge - SECTOR), edge)) {
      edge = Math.max(bad, edge - SECTOR);
    }
    if (edge > from) {
      range.unreadable.add(from, edge);
    }
    return sectorEnd(good, to);
  }

  private static long sectorEnd(long offset, long limit) {
    return Math.min(limit, (offset | SECTOR - 1) + 1);
  }

  private boolean readSector(long from, long limit) {
    long to = sectorEnd(from, limit);
    try {
      for (long offset = from; isBefore(offset, to); ) {
        offset += readSome(offset, to);
      }
      return true;
    } catch (IOException e) {
      damaged = e instanceof Content.DamageException;
      if (!leaveIfStopping(e)) {
        queued.source.readFailed(from, e);
        if (SystemError.endsFile(e)) {
          queued.source.giveUp();
          range.kind = Batch.Kind.LOST;
        }
      }
      return false;
    }
  }

  private int readSome(long offset, long to) throws IOException {
    // Direct I/O wants whole sectors, and the range has room for them.
    buffer.limit(index(to == range.end ? Sizes.roundUp(to, SECTOR) : to)).position(index(offset));
    int read = content.read(buffer, offset);
    if (read < 0) {
      endAt(offset);
    }
    anyRead = true;
    return Math.max(0, read);
  }

  /**
   * A stop neither waits for a fault to pass nor crosses it, so the range is left for the next run.
   */
  private boolean leaveIfStopping(IOException fault) {
    if (SystemError.mayPass(fault) && queued.source.isStopping()) {
      range.kind = Batch.Kind.UNREAD;
    }
    return range.kind == Batch.Kind.UNREAD;
  }

  private void endAt(long end) {
    range.end = end;
    queued.source.endedEarly();
  }

  private int index(long offset) {
    return range.indexOf(offset);
  }
}
