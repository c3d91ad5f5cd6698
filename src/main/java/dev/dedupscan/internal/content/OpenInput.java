package dev.dedupscan.internal.content;

import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.util.Failures;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * One input on its way through the readers. It is opened by the first that needs it and closed by
 * the last, and whatever goes wrong with it is reported once. Thread-safe.
 */
public final class OpenInput {
  public final Input input;

  /** The end of the part to be read. */
  public final long to;

  /** The start of the next range; only the dispatcher uses it. */
  public long next;

  private final Findings findings;
  private final long from;
  private @Nullable Content content;
  private boolean unopenable;
  private boolean faultReported;
  private boolean shrank;

  /** Pieces not yet read, and one more while the dispatcher holds it. */
  private int users = 1;

  public OpenInput(Input input, long from, long to, Findings findings) {
    this.input = input;
    this.from = from;
    this.next = from;
    this.to = to;
    this.findings = findings;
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
        if (!input.repeat()) {
          findings.error(input.name(), Failures.reason(e), to - from);
        }
      }
    }
    return content;
  }

  public synchronized boolean isUnopenable() {
    return unopenable;
  }

  public synchronized void badSector(long offset, IOException cause) {
    if (!faultReported && !input.repeat()) {
      findings.error(input.name(), Failures.reason(cause) + " (at offset " + offset + ")", 0);
    }
    faultReported = true;
  }

  public synchronized void endedEarly() {
    shrank = true;
  }

  public synchronized void retain() {
    users++;
  }

  public synchronized void release() {
    if (--users > 0 || content == null) {
      return;
    }
    try (Content open = content) {
      if (shrank) {
        changed("shrank while it was read");
      } else if (open.changed()) {
        changed("was written to during the scan");
      }
    } catch (IOException e) {
      changed("could not be checked after reading: " + Failures.reason(e));
    }
  }

  private void changed(String how) {
    if (!input.repeat()) {
      findings.changed(input.name(), how);
    }
  }
}
