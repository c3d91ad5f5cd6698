package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.RangeLayout;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * The inputs that wait on one device. They are handed out one after another, each from front to
 * back, so a disk sees nearly sequential reads and one offset says how far a paused scan has come.
 * It never calls the storage. The dispatcher's lock guards it.
 *
 * <p>It also learns how slow the device is. Cached data is best read by the cores that hash it,
 * while a device that keeps reads waiting earns spare threads, up to one for each of its readers.
 */
final class DeviceQueue {
  /** A batch of small files should take about this long to read, so that all readers get some. */
  private static final long BATCH_NANOS = 10_000_000;

  /** A shorter wait is taken for noise. */
  private static final long LEAST_WAIT_NANOS = 40_000;

  private final RangeLayout layout;
  private final int readers;
  private final int threads;
  private final ArrayDeque<QueuedInput> inputs = new ArrayDeque<>();
  private int rangesPerBatch = 1;
  private int reading;
  private int spareThreads;
  private boolean answered;

  DeviceQueue(RangeLayout layout, Budget budget) {
    this.layout = layout;
    readers = budget.readers();
    threads = budget.threads();
  }

  void add(QueuedInput input) {
    inputs.add(input);
  }

  int size() {
    return inputs.size();
  }

  /** The input that is being handed out, if any. */
  @Nullable QueuedInput current() {
    return inputs.peek();
  }

  /** Whether it has an input and room for one more read. */
  boolean isReady() {
    return !inputs.isEmpty() && reading < readers + decompressors();
  }

  boolean isReading() {
    return reading > 0;
  }

  /** A compressed image is also read by every core. It limits its own calls to the storage. */
  int decompressors() {
    QueuedInput current = inputs.peek();
    return current != null && current.compressed ? threads : 0;
  }

  int spareThreads() {
    return inputs.isEmpty() ? Math.min(spareThreads, reading) : spareThreads;
  }

  /**
   * Lists the next ranges in an empty batch. Each keeps its input open until its reader releases
   * that.
   */
  void startRead(Batch batch) {
    reading++;
    batch.device = this;
    for (QueuedInput queued = inputs.peek(); queued != null; queued = inputs.peek()) {
      if (batch.count() == rangesPerBatch || !addRange(queued, batch)) {
        return;
      }
      if (queued.next == queued.range.to()) {
        batch.finished.add(inputs.remove());
      }
    }
  }

  void endRead(long nanos, long waitedNanos) {
    reading--;
    answered = true;
    boolean waited = waitedNanos > Math.max(LEAST_WAIT_NANOS, nanos / 4);
    spareThreads = waited ? Math.min(readers, spareThreads + 2) : Math.max(0, spareThreads - 1);
    rangesPerBatch =
        nanos < BATCH_NANOS / 2
            ? Math.min(RangeLayout.RANGES_PER_BATCH, 2 * rangesPerBatch)
            : nanos > BATCH_NANOS ? Math.max(1, rangesPerBatch / 2) : rangesPerBatch;
  }

  /** Called at intervals. Reads that have not ended since the last call must not idle the cores. */
  void checkForStall() {
    if (reading > 0 && !answered) {
      spareThreads = readers;
      rangesPerBatch = 1;
    }
    answered = false;
  }

  private boolean addRange(QueuedInput queued, Batch batch) {
    long from = queued.next;
    long holeEnd = layout.lastBoundaryClearOf(queued.holeEnd(from));
    Input input = queued.source.input;
    Batch.Kind kind = RangeReader.kindFor(queued.source.state());
    boolean leadIn = from < queued.range.from();
    long to = leadIn ? queued.range.from() : queued.range.to();
    if (kind == Batch.Kind.BYTES && holeEnd > from) {
      kind = Batch.Kind.HOLE;
      to = Math.min(to, holeEnd);
    } else if (kind == Batch.Kind.BYTES) {
      long step = queued.deadArea.takeStep(layout.rangeBytes);
      kind = step > 0 ? Batch.Kind.LOST : kind;
      to = Math.min(to, layout.rangeEnd(step > 0 ? from + step - 1 : from));
    }
    long start = from & -RangeLayout.ALIGNMENT;
    long end = Math.min(input.size(), layout.reach(to));
    if (!batch.hasRoom(kind == Batch.Kind.BYTES ? end - start : 0)) {
      return false;
    }
    Batch.Range range = batch.add(start, to, end, kind);
    range.queued = queued;
    range.ownedStart = from;
    range.leadIn = leadIn;
    range.inputSize = input.size();
    range.join(queued.sequence);
    range.cut = queued.range.cut();
    range.opensFile = from == 0 && queued.range.opensFile();
    range.belongTo(input);
    queued.source.retain();
    queued.next = to;
    return true;
  }
}
