package dev.dedupscan.internal.spot;

import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.util.Failures;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * The reads from one input. It is open only while some are due, and whatever goes wrong with it is
 * reported once. Thread-safe.
 */
final class Visit {
  private final Input input;
  private final Findings findings;
  private @Nullable Content content;
  private int due;
  private boolean unopenable;
  private boolean faultReported;
  private boolean changeReported;

  Visit(Input input, Findings findings) {
    this.input = input;
    this.findings = findings;
  }

  synchronized void expectRead() {
    due++;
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
        findings.error(input.name(), Failures.reason(e), input.info().size());
      }
    }
    return content;
  }

  synchronized boolean isUnopenable() {
    return unopenable;
  }

  synchronized void failed(SampledBlock pick, IOException cause) {
    if (!faultReported) {
      findings.error(input.name(), Failures.reason(cause) + " (at offset " + pick.offset + ")", 0);
    }
    faultReported = true;
    findings.count(0, 0, pick.bytes());
  }

  synchronized void changed(String how) {
    if (!changeReported) {
      findings.changed(input.name(), how);
    }
    changeReported = true;
  }

  synchronized void readDone() {
    if (--due == 0) {
      close();
    }
  }

  synchronized void close() {
    try (Content open = content) {
      content = null;
      if (open != null && open.changed()) {
        changed("was written to during the scan");
      }
    } catch (IOException e) {
      changed("could not be checked after reading: " + Failures.reason(e));
    }
  }
}
