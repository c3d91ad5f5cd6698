package dev.dedupscan.internal.util;

import java.io.IOException;

/** A file of dedupscan's own that cannot be used. The message names it, the cause and a remedy. */
public class RefusedFileException extends IOException {
  private static final long serialVersionUID = 1;

  public RefusedFileException(String message) {
    super(message);
  }
}
