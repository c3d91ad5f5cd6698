package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.os.FileInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;

/** A slice on its way through the engine, with its faults entered in the task's account. */
final class RetryingOpener implements Input.Opener {
  private final FileRange slice;
  private final String name;
  private final int overlap;
  private final boolean repeat;
  private final Storage storage;
  private final TaskAttempt attempt;
  private final TaskSummary account;
  private final AtomicBoolean reported = new AtomicBoolean();

  /** {@code repeat} is as in {@link Input}. */
  RetryingOpener(
      FileRange slice,
      ClusterConfig job,
      boolean repeat,
      Storage storage,
      TaskAttempt attempt,
      TaskSummary account) {
    this.slice = slice;
    this.name = job.nameOf(slice.file());
    this.overlap = job.overlap();
    this.repeat = repeat;
    this.storage = storage;
    this.attempt = attempt;
    this.account = account;
  }

  Input input() {
    FileEntry item = slice.file().item();
    FileInfo info = new FileInfo(item.type(), item.size(), item.size(), item.modified(), 1, null);
    return new Input(name, item.place(), info, slice.volume(), repeat, this);
  }

  @Override
  public Content open() throws IOException {
    try {
      return new Watched(storage.open(slice.file().item(), slice.from(), slice.to(), overlap));
    } catch (IOException e) {
      // Of a plain type: a missing file may be a mount that this host lacks, which is no mere
      // change.
      throw new IOException(report(e), e);
    }
  }

  private String report(IOException fault) {
    String reason = attempt.accept(name, fault);
    if (!repeat && !reported.getAndSet(true)) {
      account.errors.add(name, reason, slice.from() == 0);
    }
    return reason;
  }

  private final class Watched implements Content {
    private final Content content;

    Watched(Content content) {
      this.content = content;
    }

    @Override
    public long size() {
      return content.size();
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
      try {
        return content.read(into, position);
      } catch (IOException e) {
        report(e);
        throw e;
      }
    }

    @Override
    public long nextData(long position) throws IOException {
      return content.nextData(position);
    }

    @Override
    public long nextHole(long position) throws IOException {
      return content.nextHole(position);
    }

    @Override
    public void close() throws IOException {
      try (content) {
        if (!repeat && content.changed()) {
          account.changed.add(name, "was written to during the scan", slice.from() == 0);
        }
      }
    }
  }
}
