package dev.dedupscan.internal.content;

import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.util.Failures;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * An input that several readers share. The first that needs it opens it, the last to release it
 * closes it, and each sort of fault is reported once. An alias reports none, since the volume that
 * counts its file does. Thread-safe.
 */
public final class OpenInput {
  public final Input input;

  private final Input.Range range;
  private final Findings findings;
  private @Nullable Content content;
  private int users;
  private boolean unopenable;
  private boolean errorReported;
  private boolean changeReported;

  public OpenInput(Input.Range range, Findings findings) {
    this.input = range.input();
    this.range = range;
    this.findings = findings;
    errorReported = input.alias();
    changeReported = input.alias();
  }

  /** Announces a read. The input stays open until every such call has its {@link #release}. */
  public synchronized void retain() {
    users++;
  }

  /** Returns null if it cannot be opened. */
  public synchronized @Nullable Content content() {
    if (content == null && !unopenable) {
      try {
        content = input.opener().open();
      } catch (NoSuchFileException e) {
        unopenable = true;
        changed("vanished before it was read");
      } catch (IOException e) {
        unopenable = true;
        error(Failures.reason(e), range.to() - range.from());
      }
    }
    return content;
  }

  public synchronized boolean isUnopenable() {
    return unopenable;
  }

  /** The caller counts the lost bytes, since it knows which blocks they are. */
  public void readFailed(long offset, IOException cause) {
    error(Failures.reason(cause) + " (at offset " + offset + ")", 0);
  }

  public void endedEarly() {
    changed("shrank while it was read");
  }

  public synchronized void release() {
    if (--users == 0) {
      close();
    }
  }

  /** Closes it whatever reads are still announced. */
  public synchronized void close() {
    try (Content open = content) {
      content = null;
      if (open != null && open.changed()) {
        changed("was written to during the scan");
      }
    } catch (IOException e) {
      changed("could not be checked after reading: " + Failures.reason(e));
    }
  }

  private synchronized void error(String message, long lostBytes) {
    if (!errorReported) {
      errorReported = true;
      findings.error(input.name(), message, lostBytes, range.from() > 0);
    }
  }

  private synchronized void changed(String how) {
    if (!changeReported) {
      changeReported = true;
      findings.changed(input.name(), how, range.from() > 0);
    }
  }
}
