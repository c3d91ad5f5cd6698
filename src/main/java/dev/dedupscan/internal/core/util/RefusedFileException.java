package dev.dedupscan.internal.core.util;

import com.google.common.base.Strings;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A file of dedupscan's own that cannot be used. The message names it, the cause and a remedy. */
public class RefusedFileException extends IOException {
  /** Each {@code %s} in the template takes the next argument. */
  public RefusedFileException(String template, @Nullable Object... args) {
    super(Strings.lenientFormat(template, args));
  }
}
