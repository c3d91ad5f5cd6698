package dev.dedupscan.internal.source.content;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.source.storage.SystemError;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An input that several readers share. The first that needs it opens it, the last to release it
 * closes it, and each sort of fault is reported once. An alias reports no change, since the volume
 * that counts its file does. Thread-safe.
 *
 * <p>Its lock is held while the input is opened or closed, which can hang. So {@link #retain} and
 * {@link #state} take no lock.
 */
public final class OpenInput {
  public final Input input;

  private final boolean laterRange;
  private final Findings findings;
  private final Cataloguer catalog;
  private final BooleanSupplier stopped;
  private final AtomicInteger users = new AtomicInteger();
  private volatile State state = State.READABLE;

  @GuardedBy("this")
  private @Nullable Content content;

  @GuardedBy("this")
  private boolean errorReported;

  @GuardedBy("this")
  private boolean changeReported;

  /** What becomes of the ranges that have not been read yet. */
  public enum State {
    READABLE,
    /**
     * It vanished, or failed while the scan was stopping. That is no error, and a resume tries it.
     */
    ABSENT,
    /** It cannot be opened, or has been given up. */
    FAILED
  }

  public OpenInput(
      Input.Range range, Findings findings, Cataloguer catalog, BooleanSupplier stopped) {
    this.catalog = catalog;
    this.input = range.input();
    this.laterRange = !range.opensFile();
    this.findings = findings;
    this.stopped = stopped;

    changeReported = input.alias();
  }

  /** Announces a read. The input stays open until every such call has its {@link #release}. */
  public void retain() {
    users.incrementAndGet();
  }

  /** Returns null unless it is readable. */
  public synchronized @Nullable Content content() {
    if (content == null && state == State.READABLE) {
      try {
        content = input.opener().open();
      } catch (NoSuchFileException e) {
        state = State.ABSENT;
        changed("vanished before it was read");
      } catch (IOException e) {
        state = SystemError.mayPass(e) && isStopping() ? State.ABSENT : State.FAILED;
        if (state == State.FAILED) {
          error(Failures.reason(e));
        }
      }
    }
    return state == State.READABLE ? content : null;
  }

  public State state() {
    return state;
  }

  public boolean isStopping() {
    return stopped.getAsBoolean();
  }

  /** The caller counts the lost bytes, since it knows which blocks they are. */
  public void readFailed(long offset, IOException cause) {
    Input.Piece piece = input.piece();
    error(
        Failures.reason(cause)
            + " (at offset "
            + offset
            + (piece == null ? "" : " of " + piece.place())
            + ")");
  }

  /** Has no more of it read, after a fault that every other offset would meet too. */
  public void giveUp() {
    state = State.FAILED;
  }

  public void endedEarly() {
    changed("shrank while it was read");
  }

  public void release() {
    if (users.decrementAndGet() == 0) {
      close();
    }
  }

  /** Closes it whatever reads are still announced. */
  public synchronized void close() {
    try (Content open = content) {
      content = null;
      if (open != null && state == State.READABLE && open.changed()) {
        changed("was written to during the scan");
      }
    } catch (IOException e) {
      changed("could not be checked after reading: " + Failures.reason(e));
    }
  }

  private synchronized void error(String message) {
    if (!errorReported) {
      errorReported = true;
      findings.error(input.name(), message, 0, laterRange);
    }
  }

  private synchronized void changed(String how) {
    if (!changeReported) {
      changeReported = true;
      catalog.changed(input.volume());
      findings.changed(input.name(), how, laterRange);
    }
  }
}
