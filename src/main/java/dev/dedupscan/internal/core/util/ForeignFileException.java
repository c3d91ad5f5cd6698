package dev.dedupscan.internal.core.util;

import org.jspecify.annotations.Nullable;

/** An output would destroy something that dedupscan did not write. The command exits with 2. */
public final class ForeignFileException extends RefusedFileException {
  /** Each {@code %s} in the template takes the next argument. */
  public ForeignFileException(String template, @Nullable Object... args) {
    super(template, args);
  }
}
