package dev.dedupscan.internal.run.engine;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.index.SpillingIndex;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.ReadProgress;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.util.BufferPool;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.Threads;
import dev.dedupscan.internal.source.content.OpenInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Reads inputs and enters their blocks in an index. Thread-safe.
 *
 * <pre>
 * add() -> a DeviceQueue for each device -> Dispatcher -> thread: read, then hash and compress -> index
 *                        pipes and sinks -------^
 * </pre>
 *
 * <p><b>Threads.</b> A thread takes a {@link Batch} from the {@link Dispatcher} and fills it, which
 * makes it one of its device's <i>readers</i>. It then borrows a {@link Worker} to cut, hash and
 * compress the blocks while they are in its core's cache. There is one worker for each core.
 * Threads are started as they are needed, and more than that are busy only while devices keep them
 * waiting. Each pipe has a thread of its own, and a sink runs on its caller's; both push full
 * batches through a {@link StreamSplitter}. Where a boundary depends on the one before, a {@link
 * ChunkSequence} makes the threads take turns.
 *
 * <p><b>Pausing and stopping.</b> A batch is under way until its blocks are in the index. A pause
 * or a stop lets no more batches start and waits for the others. A stop waits only three seconds
 * for the readers, and then takes their batches, less the unread ranges. A pause gives up instead.
 * Then the index, the findings and the {@link ReadProgress} describe the same bytes, which is what
 * a checkpoint saves. No thread is ever interrupted.
 *
 * <p><b>Failure.</b> A fault in an input is a finding, and the scan goes on. Any other exception is
 * kept, the first one only, and stops the scan. Batches are then returned unprocessed, so that no
 * thread waits for ever.
 *
 * <p><b>Locks.</b> The dispatcher's is held only to count and list, so a stop can always get it. An
 * {@link OpenInput}'s is held while that input is opened, closed or reported on, and the scan's
 * listener may be called under it. The two are never held together. The findings, the read progress
 * and each shard of the index have locks of their own, under which none of these is taken.
 */
public final class Engine implements AutoCloseable {
  private static final int PIPE_READ_BYTES = 128 * Sizes.KIB;

  private static final long POLL_MILLIS = 50;

  /** How long a stop waits for the reads under way. */
  private static final long GRACE_MILLIS = 3000;

  /** A pause gives up once the readers have finished no range for this long. */
  private static final long STALL_MILLIS = 10_000;

  final ReadProgress progress;

  final Findings findings;
  private final Cataloguer catalog;

  final List<Cut> cuts;
  final RangeLayout layout;
  final Dispatcher dispatcher;

  /** The streams that have not been counted to their end. */
  final Set<StreamSplitter> openStreams = ConcurrentHashMap.newKeySet();

  private final Semaphore cores;
  private final BufferPool<Worker> workers;
  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();

  /** Held by the one thread that writes to the read progress. No reader waits for it. */
  private final ReentrantLock recording = new ReentrantLock();

  /** Whether some thread may never come back from the storage. */
  private volatile boolean abandoned;

  private final AtomicBoolean closed = new AtomicBoolean();

  /** All inputs together are held to 4 EiB, so that no sum overflows. */
  private final AtomicLong bytesLeft = new AtomicLong(1L << 62);

  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** {@code seed} varies the sample of positions from host to host. */
  public Engine(
      Recording recording,
      Budget budget,
      SpillingIndex index,
      Findings findings,
      ReadProgress progress,
      Cataloguer catalog,
      long seed) {

    this.findings = findings;
    this.catalog = catalog;
    this.progress = progress;
    cuts = recording.cuts();
    this.layout = new RangeLayout(recording.cuts(), budget.rangeBytes());
    dispatcher = new Dispatcher(layout, budget, this::startThread);
    cores = new Semaphore(budget.threads());
    Worker.Shared shared =
        new Worker.Shared(recording, layout, index, findings, progress, catalog, seed);
    workers = new BufferPool<>(() -> new Worker(shared));
  }

  /** Queues a range on the first device. */
  public void add(Input.Range range) throws IOException {
    add(range, 0);
  }

  /** Queues a range, and blocks while its device's queue is full. Throws after a stop. */
  public void add(Input.Range range, int device) throws IOException {
    if (!admit(range.to() - range.from())) {
      throw new InvalidSettingException(
          "with %s the input passes the limit of 4 EiB; leave it out with --exclude",
          range.input().name());
    }
    ChunkSequence sequence = ChunkSequence.of(cuts, range, progress);
    dispatcher.add(
        new QueuedInput(range, sequence, findings, catalog, dispatcher::isStopped), device);
  }

  /** Counts these bytes against the limit if they fit, and says whether they did. */
  boolean admit(long bytes) {
    return bytes >= 0
        && bytesLeft.getAndUpdate(left -> left < bytes ? left : left - bytes) >= bytes;
  }

  /** How many more ranges the device's queue takes. */
  public int room(int device) {
    return dispatcher.room(device);
  }

  /** Whether the readers have all that was queued on the device. */
  public boolean isIdle(int device) {
    return dispatcher.isIdle(device);
  }

  /** Reads a pipe on a thread of its own, since its writer may be waiting on another pipe. */
  public void addStream(Input input) throws IOException {
    StreamSplitter splitter = openStream(new Input.Range(input, 0, Long.MAX_VALUE));
    Threads.start("pipe", () -> pump(input, splitter));
  }

  /** Opens a stream that the caller fills. The scan is not complete until it is closed. */
  public StreamSplitter openStream(Input.Range range) throws IOException {
    StreamSplitter stream = new StreamSplitter(this, range);
    openStreams.add(stream);
    return stream;
  }

  /**
   * Runs a step that no checkpoint may see half done. It waits out a pause, and throws after a
   * stop.
   */
  public void runBetweenPauses(Threads.Task step) throws IOException {
    Batch empty = dispatcher.takeForPushing();
    try {
      step.run();
    } finally {
      dispatcher.push(empty);
    }
  }

  /** Says, once, that nothing more will be added or opened. */
  public void endInput() {
    dispatcher.removeProducer();
  }

  /** Waits up to {@code millis}, and says whether the scan has completed, stopped or failed. */
  public boolean awaitEnd(long millis) {
    boolean ended = dispatcher.awaitEnd(millis);
    if (ended) {
      settle();
    }
    return ended;
  }

  /** After a stop or a pause, returns once the index has all that was read, even if reads hang. */
  private synchronized void settle() {
    if (!dispatcher.awaitIdle(GRACE_MILLIS)) {
      abandonReads();
    }
    workers.forEach(this::flush);
  }

  private void flush(Worker worker) {
    try {
      if (!isFailed()) {
        worker.flush();
      }
    } catch (Throwable e) {
      fail(e);
    }
  }

  private void abandonReads() {
    for (Batch batch : dispatcher.takeFromReaders()) {
      abandoned = true;
      List<Batch.Range> unread = batch.abandon();
      process(batch);
      try {
        for (Batch.Range range : unread) {
          leaveUnread(range);
        }
      } catch (Throwable e) {
        fail(e);
        batch.abort();
      }
      dispatcher.drop(batch);
    }
    dispatcher.awaitIdle(Long.MAX_VALUE);
  }

  private void leaveUnread(Batch.Range range) throws IOException {
    if (!range.leadIn) {
      progress.missed(range.missed(false));
    }
    ChunkSequence sequence = range.sequence;
    if (sequence != null && sequence.awaitTurn(range.ticket)) {
      sequence.block(range, Batch.Kind.UNREAD, progress);
      sequence.pass(range.ticket);
    }
  }

  /**
   * Returns true once the index, findings and read progress agree, and keeps them so until resumed.
   * If a read hangs, it lets the other readers go on and returns false.
   */
  public boolean pause() throws IOException {
    dispatcher.setPaused(true);
    long activity = dispatcher.activity();
    while (!dispatcher.isStopped() && !dispatcher.awaitIdle(STALL_MILLIS)) {
      long before = activity;
      activity = dispatcher.activity();
      if (activity == before && !dispatcher.isStopped()) {
        dispatcher.setPaused(false);
        return false;
      }
    }
    settle();
    throwIfFailed();
    recording.lock();
    try {
      recordFinished();
      for (QueuedInput queued : dispatcher.halfRead()) {
        queued.recordPause(progress);
      }
      for (StreamSplitter stream : openStreams) {
        stream.recordPause(progress);
      }
    } finally {
      recording.unlock();
    }
    return true;
  }

  public void resume() {
    dispatcher.setPaused(false);
  }

  /** Lets the batches under way finish, and starts no more. */
  public void stop() {
    dispatcher.stop();
  }

  public boolean isStopped() {
    return dispatcher.isStopped();
  }

  /** Whether all input has been counted, as opposed to stopped part-way. */
  public boolean isComplete() {
    return dispatcher.isComplete();
  }

  /** Stops the scan for good: its figures can no longer be trusted. */
  public void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
    dispatcher.stop();
  }

  public void throwIfFailed() throws IOException {
    Failures.rethrow(failure.get());
  }

  private void startThread() {
    try {
      threads.add(Threads.start("engine", this::run));
    } catch (OutOfMemoryError refused) {
      fail(refused);
    }
  }

  private void run() {
    WaitClock clock = new WaitClock();
    for (Batch batch = dispatcher.next(null); batch != null; batch = dispatcher.next(batch)) {
      if (batch.device != null) {
        clock.start();
        read(batch);
        clock.stop();
        // Behind a read that hangs, this one still counts as a read, which a stop can take over.
        batch.awaitAdmission();
        if (!dispatcher.endRead(batch, clock.nanos, clock.waitedNanos)) {
          return;
        }
      }
      process(batch);
    }
  }

  private void read(Batch batch) {
    for (int i = 0; i < batch.finished.size(); i++) {
      release(batch.finished.get(i));
    }
    boolean wanted = true;
    for (int i = 0; i < batch.listed(); i++) {
      Batch.Range range = batch.range(i);
      QueuedInput queued = Objects.requireNonNull(range.queued);
      try {
        if (wanted && !isFailed()) {
          RangeReader.read(queued, range, batch);
        }
      } catch (Throwable e) {
        fail(e);
      }
      if (range.kind == Batch.Kind.UNREAD && isStopped()) {
        dispatcher.leaveUnread();
      }
      wanted = batch.rangeRead();
      release(queued);
    }
  }

  private void release(QueuedInput queued) {
    try {
      queued.source.release();
    } catch (Throwable e) {
      fail(e);
    }
  }

  private boolean isFailed() {
    return failure.get() != null;
  }

  private void process(Batch batch) {
    try {
      if (!isFailed()) {
        count(batch);
      }
      if (!dispatcher.unrecorded.isEmpty() && recording.tryLock()) {
        try {
          recordFinished();
        } finally {
          recording.unlock();
        }
      }
    } catch (Throwable e) {
      fail(e);
    }
    if (isFailed()) {
      batch.abort();
    }
  }

  private void count(Batch batch) throws IOException {
    batch.awaitAdmission();
    cores.acquireUninterruptibly();
    try {
      batch.admit();
      Worker worker = workers.take();
      try {
        worker.process(batch);
      } finally {
        workers.give(worker);
      }
    } finally {
      cores.release();
    }
  }

  /** A later record of an input replaces an earlier one, so they are written in order. */
  private void recordFinished() throws IOException {
    for (QueuedInput queued = dispatcher.unrecorded.poll();
        queued != null;
        queued = dispatcher.unrecorded.poll()) {
      queued.record(progress);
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
      if (!dispatcher.isStopped()) {
        splitter.reportError(e);
      }
    }
  }

  /** Ends the threads. Those that wait for a silent pipe or a hung read are left to end with it. */
  @Override
  public void close() {
    stop();
    settle();
    dispatcher.close();
    if (!closed.compareAndSet(false, true)) {
      return;
    }
    if (!abandoned) {
      threads.forEach(Uninterruptibles::joinUninterruptibly);
    }
    workers.drain(Worker::close);
    List<QueuedInput> open = dispatcher.halfRead();
    if (!open.isEmpty()) {
      // Closing can hang too.
      Uninterruptibles.joinUninterruptibly(
          Threads.start("closer", () -> open.forEach(this::release)), 1, TimeUnit.SECONDS);
    }
  }

  /**
   * Ends the input and waits until all is counted. {@code checkRunning} ends the wait by throwing.
   */
  public void finish(Threads.Task checkRunning) throws IOException {
    endInput();
    while (!awaitEnd(POLL_MILLIS)) {
      checkRunning.run();
    }
    throwIfFailed();
  }
}
