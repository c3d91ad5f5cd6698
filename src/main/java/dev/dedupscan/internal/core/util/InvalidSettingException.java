package dev.dedupscan.internal.core.util;

import com.google.common.base.Strings;
import org.jspecify.annotations.Nullable;

/**
 * The user asked for something that cannot be done, and a different option or argument would mend
 * it. This is the only exception that the command line answers with exit code 2. Messages are
 * templates, in which each {@code %s} takes the next argument.
 */
public final class InvalidSettingException extends IllegalArgumentException {
  public InvalidSettingException(String template, @Nullable Object... args) {
    super(Strings.lenientFormat(template, args));
  }

  public InvalidSettingException(Throwable cause, String template, @Nullable Object... args) {
    super(Strings.lenientFormat(template, args), cause);
  }

  /** Throws unless {@code valid}. */
  public static void require(boolean valid, String template, @Nullable Object... args) {
    if (!valid) {
      throw new InvalidSettingException(template, args);
    }
  }
}
