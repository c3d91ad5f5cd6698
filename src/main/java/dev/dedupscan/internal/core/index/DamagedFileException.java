package dev.dedupscan.internal.core.index;

import dev.dedupscan.internal.core.util.RefusedFileException;

/** One of dedupscan's own files is not as it was written. */
public final class DamagedFileException extends RefusedFileException {
  public DamagedFileException(String name, String problem) {
    super(name + " is damaged: " + problem + ". Use another copy of it, or scan again.");
  }
}
