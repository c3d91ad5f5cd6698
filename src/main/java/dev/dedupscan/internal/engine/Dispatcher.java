package dev.dedupscan.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.util.Threads;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands out ranges to the readers, one input after another and each from front to back. So a disk
 * sees nearly sequential reads, and one offset says how far a paused scan has come.
 *
 * <p>It also knows which batches the readers hold, so that a stop can take them from readers that
 * hang. Its monitor guards that, and is never held during a call to the storage.
 */
final class Dispatcher {
  /** An input with more ranges than this is opened here, to step over its long holes at once. */
  private static final int HOLE_SEARCH_RANGES = 8;

  private final WorkQueue queue;
  private final RangeLayout layout;
  private final ReadProgress progress;

  /** Held by the one reader whose batch is being listed. */
  private final Object turn = new Object();

  private final Set<Batch> reading = new HashSet<>();
  private @Nullable QueuedInput current;
  private boolean abandoned;
  private long rangesRead;

  Dispatcher(WorkQueue queue, RangeLayout layout, ReadProgress progress) {
    this.queue = queue;
    this.layout = layout;
    this.progress = progress;
  }

  /** Notes that a reader holds a batch. Returns false if the readers have been abandoned. */
  synchronized boolean enter(Batch batch) {
    return !abandoned && reading.add(batch);
  }

  /** Returns false if the batch has been taken from its reader. */
  synchronized boolean leave(Batch batch) {
    return reading.remove(batch);
  }

  /** Lists ranges in an empty batch. Each keeps its input open until its reader releases that. */
  void assign(Batch batch, List<Batch.Range> listed) throws IOException {
    synchronized (turn) {
      for (QueuedInput queued = next(); queued != null; queued = next()) {
        boolean cancelled = queued.cancelled;
        if (!cancelled && !addRange(queued, longHoleEnd(queued), batch, listed)) {
          return;
        }
        if ((cancelled || queued.next == queued.range.to()) && finish(queued)) {
          queued.source.release();
        }
      }
    }
  }

  private synchronized @Nullable QueuedInput next() {
    if (current == null && !abandoned) {
      current = queue.poll();
    }
    return abandoned ? null : current;
  }

  private synchronized boolean finish(QueuedInput queued) throws IOException {
    if (abandoned) {
      return false;
    }
    current = null;
    record(queued);
    queue.handedOut();
    return true;
  }

  private synchronized boolean addRange(
      QueuedInput queued, long holeEnd, Batch batch, List<Batch.Range> listed) {
    if (abandoned || !batch.hasRoom(0)) {
      return false;
    }
    long from = queued.next;
    long to = queued.range.to();
    long step = queued.deadArea.takeStep(layout.rangeBytes);
    Batch.Kind kind = RangeReader.kindFor(queued.source.state());
    if (kind == Batch.Kind.BYTES) {
      kind = holeEnd > from ? Batch.Kind.HOLE : step > 0 ? Batch.Kind.LOST : kind;
      to =
          Math.min(
              to,
              holeEnd > from
                  ? holeEnd
                  : step > 0 ? layout.rangeEnd(from + step - 1) : layout.rangeEnd(from));
    }
    long start = from & -SystemFiles.ALIGNMENT;
    Input input = queued.source.input;
    long end = Math.min(input.size(), layout.reach(to));
    if (kind == Batch.Kind.BYTES && !batch.hasRoom(end - start)) {
      return false;
    }
    Batch.Range range = batch.add(start, to, end, kind);
    range.queued = queued;
    range.ownedStart = from;
    range.cut = queued.range.cut();
    range.opensFile = from == 0 && queued.range.opensFile();
    range.volume = input.volume();
    range.alias = input.alias();
    range.pathHash = input.pathHash();
    listed.add(range);
    queued.source.retain();
    queued.next = to;
    return true;
  }

  /** The end of the ranges, from the next on, whose blocks all lie in a hole. */
  private long longHoleEnd(QueuedInput queued) {
    OpenInput source = queued.source;
    long size = source.input.size();
    Content content =
        size > (long) HOLE_SEARCH_RANGES * layout.rangeBytes ? source.content() : null;
    if (content == null || content.size() < size) {
      return 0;
    }
    try {
      long data = content.nextData(queued.next);
      return data >= size ? size : layout.lastBoundaryClearOf(data);
    } catch (IOException e) {
      // The reader will meet the same fault, and account for it.
      return 0;
    }
  }

  /** Notes that the batch's next range has been read. Returns false if that comes too late. */
  synchronized boolean rangeRead(Batch batch) {
    batch.rangesRead += abandoned ? 0 : 1;
    rangesRead++;
    return !abandoned;
  }

  /** A number that stays the same only while readers hold batches and read none of their ranges. */
  synchronized long activity() {
    return reading.isEmpty() ? ++rangesRead : rangesRead;
  }

  /** Takes the batches from the readers, leaving their unread ranges for the next run. */
  synchronized void abandon(Consumer<Batch> toWorkers) throws IOException {
    abandoned = true;
    try {
      for (Batch batch : reading) {
        for (int i = batch.rangesRead; i < batch.count(); i++) {
          progress.missed(batch.range(i).missed(false));
        }
      }

    } finally {
      reading.forEach(Batch::abandon);
      reading.forEach(toWorkers);
      reading.clear();
    }
  }

  synchronized boolean isAbandoned() {
    return abandoned;
  }

  /** Records how far the half-read input, if any, has come. No batch may be under way. */
  synchronized void recordCurrent() throws IOException {
    if (current != null && current.next > current.range.from()) {
      record(current);
    }
  }

  private void record(QueuedInput queued) throws IOException {
    Input.Range range = queued.range;
    if (queued.next >= (range.gap() == null ? range.input().size() : range.to())) {
      progress.reached(range, ReadProgress.DONE);
    } else if (queued.next > range.from()) {
      progress.reached(range, queued.next);
    }
  }

  /** Closes the half-read input of a stopped scan. */
  void close() {
    QueuedInput queued;
    synchronized (this) {
      queued = current;
      current = null;
    }
    if (queued != null) {
      // Closing can hang too.
      Uninterruptibles.joinUninterruptibly(
          Threads.start("closer", queued.source::release), 1, TimeUnit.SECONDS);
    }
  }
}
