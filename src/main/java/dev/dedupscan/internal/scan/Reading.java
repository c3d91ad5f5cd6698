package dev.dedupscan.internal.scan;

import dev.dedupscan.internal.source.Content;
import dev.dedupscan.internal.source.Findings;
import dev.dedupscan.internal.source.Input;
import dev.dedupscan.internal.util.Failures;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * One input on its way through the readers. It is opened by the first that needs it and closed by
 * the last, and whatever goes wrong with it is reported once. Thread-safe.
 */
final class Reading {
  final Input input;

  /** The end of the part to be read. */
  final long to;

  /** The start of the next range; only the dispatcher uses it. */
  long next;

  private final Findings findings;
  private final long from;
  private @Nullable Content content;
  private boolean unopenable;
  private boolean faultReported;
  private boolean shrank;

  /** Pieces not yet read, and one more while the dispatcher holds it. */
  private int users = 1;

  Reading(Input input, long from, long to, Findings findings) {
    this.input = input;
    this.from = from;
    this.next = from;
    this.to = to;
    this.findings = findings;
  }

  /** Returns null if it cannot be opened. */
  synchronized @Nullable Content content() {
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

  synchronized boolean isUnopenable() {
    return unopenable;
  }

  synchronized void badSector(long offset, IOException cause) {
    if (!faultReported && !input.repeat()) {
      findings.error(input.name(), Failures.reason(cause) + " (at offset " + offset + ")", 0);
    }
    faultReported = true;
  }

  synchronized void endedEarly() {
    shrank = true;
  }

  synchronized void retain() {
    users++;
  }

  synchronized void release() {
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
