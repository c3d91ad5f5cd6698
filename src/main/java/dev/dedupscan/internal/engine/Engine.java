package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.Threads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads inputs and enters their blocks in an index. Thread-safe.
 *
 * <p>Readers only wait for the disk, so there can be enough of them to keep it busy. Workers only
 * compute, so there need be no more than cores. Batches circulate between the two.
 */
public final class Engine implements AutoCloseable {
  private static final int PIPE_READ_BYTES = 128 * Sizes.KIB;

  private final ScanPlan plan;
  private final SpillingIndex index;
  private final Findings findings;
  private final long seed;
  private final RangeLayout chunking;
  private final WorkQueue gate = new WorkQueue();
  private final BatchPool batches;
  private final Dispatcher dispatcher;
  private final List<Thread> threads = new ArrayList<>();
  private final ByteLimit limit = new ByteLimit();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  /** Starts the threads. {@code seed} varies the sample of positions from host to host. */
  public Engine(
      ScanPlan plan,
      Budget budget,
      SpillingIndex index,
      Findings findings,
      ReadProgress ledger,
      long seed) {
    this.plan = plan;
    this.index = index;
    this.findings = findings;
    this.seed = seed;
    this.chunking = new RangeLayout(plan.cuts(), budget.chunkBytes());
    this.batches =
        new BatchPool(Budget.batches(budget.threads(), budget.readers()), chunking.bufferBytes());
    this.dispatcher = new Dispatcher(gate, chunking, ledger);
    try {
      startThreads(budget);
    } catch (OutOfMemoryError refused) {
      close();
      throw refused;
    }
  }

  private void startThreads(Budget budget) {
    for (int i = 0; i < budget.threads(); i++) {
      threads.add(Threads.start("worker-" + i, this::work));
    }
    for (int i = 0; i < budget.readers(); i++) {
      threads.add(Threads.start("reader-" + i, this::read));
    }
  }

  /**
   * Queues the blocks of an input that start from {@code from}, a multiple of 4096, to {@code to}.
   * Blocks while the queue is full, and throws {@link InterruptedIOException} after a stop.
   */
  public void add(Input input, long from, long to) throws IOException {
    if (!limit.admit(to - from)) {
      throw new InvalidSettingException(
          "with %s the input passes the limit of 4 EiB; leave it out with --exclude", input.name());
    }
    gate.offer(new OpenInput(input, from, to, findings));
  }

  /** Reads a pipe on a thread of its own, since its writer may be waiting on another pipe. */
  public void addStream(Input input) throws IOException {
    StreamSplitter cutter = openStream(input.volume(), input.place());
    Threads.start("pipe", () -> pump(input, cutter));
  }

  /** Opens a stream that the caller fills. The scan is not complete until it is closed. */
  public StreamSplitter openStream(int volume, long place) throws IOException {
    return new StreamSplitter(gate, batches, chunking, limit, ScanPlan.tag(volume, false), place);
  }

  /** Says, once, that nothing more will be added or opened. */
  public void endInput() {
    gate.removeProducer();
  }

  /** Waits up to {@code millis}, and says whether the scan has completed, stopped or failed. */
  public boolean awaitEnd(long millis) {
    return gate.awaitEnd(millis);
  }

  /** Returns once the index, the findings and the ledger agree, and keeps them so until resumed. */
  public void pause() throws IOException {
    gate.pause();
    throwIfFailed();
    dispatcher.recordCurrent();
  }

  public void resume() {
    gate.resume();
  }

  /** Lets the batches under way finish, and starts no more. */
  public void stop() {
    gate.stop();
  }

  public boolean isStopped() {
    return gate.isStopped();
  }

  /** Whether all input has been counted, as opposed to stopped part-way. */
  public boolean isComplete() {
    return gate.isComplete();
  }

  /** Stops the scan for good: its figures can no longer be trusted. */
  public void fail(Throwable cause) {
    failure.compareAndSet(null, cause);
    gate.stop();
  }

  public void throwIfFailed() throws IOException {
    Failures.rethrow(failure.get());
  }

  private void read() {
    while (gate.enterReader()) {
      Batch batch = batches.takeEmpty();
      try {
        dispatcher.assign(batch);
      } catch (Throwable e) {
        fail(e);
      }
      for (int i = 0; i < batch.count(); i++) {
        read(batch, batch.piece(i));
      }
      batches.putFull(batch);
    }
  }

  private void read(Batch batch, BufferedRange piece) {
    OpenInput reading = Objects.requireNonNull(piece.reading);
    try {
      try {
        RangeReader.read(reading, piece, batch.buffer());
      } finally {
        reading.release();
      }
    } catch (Throwable e) {
      fail(e);
    }
  }

  private void work() {
    try (Worker worker = new Worker(plan, chunking, index, findings, seed)) {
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
      gate.leave();
    }
  }

  private void pump(Input input, StreamSplitter cutter) {
    try {
      copy(input, cutter);
      cutter.close();
    } catch (Throwable e) {
      fail(e);
    }
  }

  private void copy(Input input, StreamSplitter cutter) {
    try (Content content = input.opener().open()) {
      ByteBuffer buffer = ByteBuffer.allocateDirect(PIPE_READ_BYTES);
      while (content.read(buffer.clear(), 0) >= 0) {
        cutter.write(buffer.flip());
      }
    } catch (IOException e) {
      if (!gate.isStopped()) {
        findings.error(input.name(), Failures.reason(e), 0);
      }
    }
  }

  /** Ends the threads. One that is waiting for a silent pipe is left to end with it. */
  @Override
  public void close() {
    gate.stop();
    gate.pause();
    batches.end();
    for (Thread thread : threads) {
      Threads.join(thread);
    }
    dispatcher.close();
  }
}
