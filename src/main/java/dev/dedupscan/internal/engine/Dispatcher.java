package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.OpenInput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Hands out ranges to the readers, one input after another and each from front to back. So a disk
 * sees nearly sequential reads, and one offset says how far a paused scan has come.
 */
final class Dispatcher {
  /** An input with more ranges than this is opened here, to step over its long holes at once. */
  private static final int HOLE_SEARCH_RANGES = 8;

  private final WorkQueue queue;
  private final RangeLayout layout;
  private final ReadProgress progress;
  private final Object lock = new Object();
  private volatile @Nullable QueuedInput current;

  Dispatcher(WorkQueue queue, RangeLayout layout, ReadProgress progress) {
    this.queue = queue;
    this.layout = layout;
    this.progress = progress;
  }

  /** Lists ranges in an empty batch, which the work queue already counts as under way. */
  void assign(Batch batch) throws IOException {
    synchronized (lock) {
      while (true) {
        QueuedInput queued = current == null ? queue.poll() : current;
        current = queued;
        if (queued == null) {
          return;
        }
        boolean cancelled = queued.cancelled;
        if (!cancelled && !addRange(queued, batch)) {
          return;
        }
        if (cancelled || queued.next == queued.to) {
          current = null;
          queued.source.release();
          record(queued);
          queue.handedOut();
        }
      }
    }
  }

  private boolean addRange(QueuedInput queued, Batch batch) {
    OpenInput source = queued.source;
    long start = queued.next;
    long size = source.input.size();
    if (source.isUnopenable()) {
      queued.next = queued.to;
      return true;
    }
    long holeEnd = longHoleEnd(queued);
    boolean allHole = holeEnd > start;
    long ownedEnd = allHole ? holeEnd : Math.min(queued.to, layout.rangeEnd(start));
    long end = Math.min(size, layout.reach(ownedEnd));
    if (!batch.hasRoom(allHole ? 0 : end - start)) {
      return false;
    }
    Batch.Range range = batch.add(start, ownedEnd, end, allHole);
    range.source = source;
    range.volume = source.input.volume();
    range.alias = source.input.alias();
    range.pathHash = source.input.pathHash();
    source.retain();
    queued.next = ownedEnd;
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
      return Math.min(queued.to, data >= size ? size : layout.lastBoundaryClearOf(data));
    } catch (IOException e) {
      // The reader will meet the same fault, and account for it.
      return 0;
    }
  }

  /** Records how far the half-read input, if any, has come. No batch may be under way. */
  void recordCurrent() throws IOException {
    QueuedInput queued = current;
    if (queued != null) {
      record(queued);
    }
  }

  private void record(QueuedInput queued) throws IOException {
    Input input = queued.source.input;
    long offset = queued.source.isUnopenable() ? queued.to : queued.next;
    if (offset >= input.size()) {
      progress.reached(input, ReadProgress.DONE);
    } else if (offset > queued.from) {
      progress.reached(input, offset);
    }
  }

  /** Closes the half-read input of a stopped scan. */
  void close() {
    QueuedInput queued = current;
    current = null;
    if (queued != null) {
      queued.source.release();
    }
  }
}
