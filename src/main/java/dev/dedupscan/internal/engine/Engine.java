package dev.dedupscan.internal.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.Threads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads inputs and enters their blocks in an index. Thread-safe.
 *
 * <pre>
 * add() -> WorkQueue -> Dispatcher -> readers -> full batches -> workers -> index
 *                                        ^                          |
 *             pipes and sinks -----------+------ empty batches <----+
 * </pre>
 *
 * <p><b>Threads.</b> A <i>reader</i> takes an empty {@link Batch}, has the {@link Dispatcher} list
 * ranges of inputs in it, and fills it. Readers mostly wait for the disk, so there can be more of
 * them than cores; they also decompress disk images. A <i>worker</i> takes a full batch, cuts,
 * hashes and compresses its blocks, and enters them in the index. It does no I/O, except to spill
 * when its insert passes the memory budget. Each pipe has a thread of its own, and a sink runs on
 * its caller's; both fill batches through a {@link StreamSplitter}. The number of batches is fixed,
 * which bounds memory and makes fast readers wait for the workers.
 *
 * <p><b>Pausing and stopping.</b> The {@link WorkQueue} counts a batch as under way from before it
 * is taken until its blocks are in the index. A pause or a stop lets no more batches start and
 * waits for that count to reach 0. A stop waits only three seconds for the readers, and then takes
 * their batches, less the unread ranges. A pause gives up instead. Then the index, the findings and
 * the {@link ReadProgress} describe the same bytes, which is what a checkpoint saves. No thread is
 * ever interrupted.
 *
 * <p><b>Failure.</b> A fault in an input is a finding, and the scan goes on. Any other exception is
 * kept, the first one only, and stops the scan. Workers then return batches unprocessed, so that no
 * thread waits for ever.
 *
 * <p><b>Locks.</b> A thread that holds one of these may take only those further down:
 *
 * <ol>
 *   <li>The dispatcher's turn, held while ranges are handed out. A large input is opened and
 *       searched for holes under it.
 *   <li>An {@link OpenInput}'s, held while its input is opened, closed or reported on. The scan's
 *       listener may be called under it.
 *   <li>The dispatcher's monitor. It is never held together with an {@link OpenInput}'s, and never
 *       during a call to the storage, so a stop can always get it.
 *   <li>Those of the work queue, the batch pool, the findings and the read progress. None of these
 *       is held while another is taken.
 * </ol>
 *
 * <p>Workers hold none of them while they use the index, which has a lock for each shard. No lock
 * is held while a range is read or a block is compressed.
 */
public final class Engine implements AutoCloseable {
  private static final int PIPE_READ_BYTES = 128 * Sizes.KIB;

  /** How long a stop waits for the reads under way. */
  private static final long GRACE_MILLIS = 3000;

  /** A pause gives up once the readers have finished no range for this long. */
  private static final long STALL_MILLIS = 10_000;

  private final ScanPlan plan;
  private final ReadProgress progress;
  private final SpillingIndex index;
  final Findings findings;
  private final long seed;
  final RangeLayout layout;
  final WorkQueue queue = new WorkQueue();
  final Batch.Pool batches;
  private final Dispatcher dispatcher;
  private final List<Thread> workers = new ArrayList<>();
  private final List<Thread> readers = new ArrayList<>();

  /** All inputs together are held to 4 EiB, so that no sum overflows. */
  private final AtomicLong bytesLeft = new AtomicLong(1L << 62);

  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** Starts the threads. {@code seed} varies the sample of positions from host to host. */
  public Engine(
      ScanPlan plan,
      Budget budget,
      SpillingIndex index,
      Findings findings,
      ReadProgress progress,
      long seed) {
    this.plan = plan;
    this.index = index;
    this.findings = findings;
    this.seed = seed;
    this.progress = progress;
    this.layout = new RangeLayout(plan.cuts(), budget.rangeBytes());
    this.batches =
        new Batch.Pool(Budget.batches(budget.threads(), budget.readers()), layout.bufferBytes());
    this.dispatcher = new Dispatcher(queue, layout, progress);
    try {
      for (int i = 0; i < budget.threads(); i++) {
        workers.add(Threads.start("worker-" + i, this::work));
      }
      for (int i = 0; i < budget.readers(); i++) {
        readers.add(Threads.start("reader-" + i, this::read));
      }
    } catch (OutOfMemoryError refused) {
      close();
      throw refused;
    }
  }

  /** Queues a range, and blocks while the queue is full. Throws after a stop. */
  public QueuedInput add(Input.Range range) throws IOException {
    if (!admit(range.to() - range.from())) {
      throw new InvalidSettingException(
          "with %s the input passes the limit of 4 EiB; leave it out with --exclude",
          range.input().name());
    }
    QueuedInput queued = new QueuedInput(range, findings, queue::isStopped);
    queue.offer(queued);
    return queued;
  }

  /** Counts these bytes against the limit if they fit, and says whether they did. */
  boolean admit(long bytes) {
    return bytes >= 0
        && bytesLeft.getAndUpdate(left -> left < bytes ? left : left - bytes) >= bytes;
  }

  /** Waits up to {@code millis}, and says whether the readers have all that was queued. */
  public boolean awaitHandedOut(long millis) throws InterruptedIOException {
    return queue.awaitHandedOut(millis);
  }

  /** Reads a pipe on a thread of its own, since its writer may be waiting on another pipe. */
  public void addStream(Input input) throws IOException {
    StreamSplitter splitter = openStream(input.volume(), input.pathHash());
    Threads.start("pipe", () -> pump(input, splitter));
  }

  /** Opens a stream that the caller fills. The scan is not complete until it is closed. */
  public StreamSplitter openStream(int volume, long pathHash) throws IOException {
    return new StreamSplitter(this, volume, pathHash);
  }

  /** Says, once, that nothing more will be added or opened. */
  public void endInput() {
    queue.removeProducer();
  }

  /** Waits up to {@code millis}, and says whether the scan has completed, stopped or failed. */
  public boolean awaitEnd(long millis) {
    boolean ended = queue.awaitEnd(millis);
    if (ended) {
      settle();
    }
    return ended;
  }

  /** After a stop, returns once no batch is under way, even if reads hang. */
  private void settle() {
    if (queue.awaitIdle(GRACE_MILLIS)) {
      return;
    }
    queue.leaveUnread();
    try {
      dispatcher.abandon(batches::putFull);
    } catch (IOException e) {
      fail(e);
    }
    queue.awaitIdle(Long.MAX_VALUE);
  }

  /**
   * Returns true once the index, findings and read progress agree, and keeps them so until resumed.
   * If a read hangs, it lets the other readers go on and returns false.
   */
  public boolean pause() throws IOException {
    queue.pause();
    long activity = dispatcher.activity();
    while (!queue.isStopped() && !queue.awaitIdle(STALL_MILLIS)) {
      long before = activity;
      activity = dispatcher.activity();
      if (activity == before && !queue.isStopped()) {
        queue.resume();
        return false;
      }
    }
    settle();
    throwIfFailed();
    dispatcher.recordCurrent();
    return true;
  }

  public void resume() {
    queue.resume();
  }

  /** Lets the batches under way finish, and starts no more. */
  public void stop() {
    queue.stop();
  }

  public boolean isStopped() {
    return queue.isStopped();
  }

  /** Whether all input has been counted, as opposed to stopped part-way. */
  public boolean isComplete() {
    return queue.isComplete();
  }

  /** Stops the scan for good: its figures can no longer be trusted. */
  public void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
    queue.stop();
  }

  public void throwIfFailed() throws IOException {
    Failures.rethrow(failure.get());
  }

  private void read() {
    List<Batch.Range> ranges = new ArrayList<>();
    while (queue.enterReader()) {
      Batch batch = batches.takeEmpty();
      if (!dispatcher.enter(batch) || fill(batch, ranges)) {
        batches.putFull(batch);
      }
    }
  }

  /** Returns false if a stop has taken the batch meanwhile. */
  private boolean fill(Batch batch, List<Batch.Range> ranges) {
    ranges.clear();
    try {
      dispatcher.assign(batch, ranges);
    } catch (Throwable e) {
      fail(e);
    }
    boolean wanted = true;
    for (Batch.Range range : ranges) {
      QueuedInput queued = Objects.requireNonNull(range.queued);
      try {
        try {
          if (wanted) {
            RangeReader.read(queued, range, batch);
            if (range.kind == Batch.Kind.UNREAD && queue.isStopped()) {
              queue.leaveUnread();
            }
            wanted = dispatcher.rangeRead(batch);
          }
        } finally {
          queued.source.release();
        }
      } catch (Throwable e) {
        fail(e);
      }
    }
    return dispatcher.leave(batch);
  }

  private void work() {
    try (Worker worker = new Worker(plan, layout, index, findings, progress, seed)) {
      drain(worker);
    } catch (Throwable e) {
      fail(e);
      drain(null);
    }
  }

  /** After a failure batches still circulate, unprocessed, so that no thread waits for ever. */
  private void drain(@Nullable Worker worker) {
    for (Batch batch = batches.takeFull(); batch != null; batch = batches.takeFull()) {
      try {
        if (worker != null && failure.get() == null) {
          worker.process(batch);
        }
      } catch (Throwable e) {
        fail(e);
      }
      batches.putEmpty(batch);
      queue.leave();
    }
  }

  private void pump(Input input, StreamSplitter splitter) {
    try {
      copy(input, splitter);
      splitter.close();
    } catch (Throwable e) {
      fail(e);
    }
  }

  private void copy(Input input, StreamSplitter splitter) {
    try (Content content = input.opener().open()) {
      ByteBuffer buffer = ByteBuffer.allocateDirect(PIPE_READ_BYTES);
      boolean empty = true;
      while (content.read(buffer.clear(), 0) >= 0) {
        empty = false;
        splitter.write(buffer.flip());
      }
      if (empty) {
        String name = input.name().equals("-") ? "Standard input" : input.name();
        findings.note(
            NoteKind.EMPTY_INPUT, "%s gave no bytes. Check the command that writes to it.", name);
      }
    } catch (IOException e) {
      if (!queue.isStopped()) {
        splitter.reportError(input.name(), e);
      }
    }
  }

  /** Ends the threads. Those that wait for a silent pipe or a hung read are left to end with it. */
  @Override
  public void close() {
    queue.stop();
    settle();
    batches.end();
    workers.forEach(Uninterruptibles::joinUninterruptibly);
    if (!dispatcher.isAbandoned()) {
      readers.forEach(Uninterruptibles::joinUninterruptibly);
    }
    dispatcher.close();
  }
}
