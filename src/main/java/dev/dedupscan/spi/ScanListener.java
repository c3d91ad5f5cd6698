package dev.dedupscan.spi;

import dev.dedupscan.report.Progress;

/**
 * Hears how a scan or merge is going. Calls come from dedupscan's own threads, possibly at once,
 * and should return quickly. An exception thrown from any method ends the work as a failure.
 */
public interface ScanListener {
  /** Hears nothing. */
  ScanListener NONE = new ScanListener() {};

  /** Called a few times a second while reading, and for every step of a merge. */
  default void onProgress(Progress progress) {}

  /** Called with one sentence that a person should see. It may hold file names as they are. */
  default void onWarning(String message) {}

  /** Called with news that needs no action, such as a resume. By default it is a warning too. */
  default void onNotice(String message) {
    onWarning(message);
  }
}
