package dev.dedupscan.internal.core.util;

import com.google.common.base.Throwables;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileLockInterruptionException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import org.jspecify.annotations.Nullable;

/** Turns exceptions into words for a user. */
public final class Failures {
  private Failures() {}

  /** The cause alone. The JDK's file exceptions often carry just a path as their message. */
  public static String reason(Throwable failure) {
    if (failure instanceof NoSuchFileException) {
      return "No such file or directory";
    }
    if (failure instanceof AccessDeniedException) {
      return "Permission denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return "File exists";
    }
    if (failure instanceof NotDirectoryException) {
      return "Not a directory";
    }
    String reason =
        failure instanceof FileSystemException onFile ? onFile.getReason() : failure.getMessage();
    return reason == null ? failure.getClass().getSimpleName() : reason;
  }

  /** Throws, on this thread, what another thread caught. */
  public static void rethrow(@Nullable Throwable failure) throws IOException {
    if (failure != null) {
      Throwables.throwIfInstanceOf(failure, IOException.class);
      Throwables.throwIfUnchecked(failure);
      throw new IllegalStateException(failure);
    }
  }

  /** Unwinds a thread whose scan has been stopped. */
  public static void throwIfStopped(boolean stopped) throws InterruptedIOException {
    if (stopped) {
      throw new InterruptedIOException("the scan has been stopped");
    }
  }

  /** An exception whose message reads "what failed: its cause. Remedy." */
  public static IOException explain(String what, Throwable cause, String remedy) {
    if (cause instanceof ClosedByInterruptException
        || cause instanceof FileLockInterruptionException) {
      // Nothing is wrong with the file, so the remedy would mislead.
      IOException interrupted = new InterruptedIOException(what + ": the thread was interrupted");
      interrupted.initCause(cause);
      return interrupted;
    }
    boolean outOfFiles = reason(cause).contains("Too many open files");
    return new IOException(
        what
            + ": "
            + reason(cause)
            + ". "
            + (outOfFiles ? "Raise 'ulimit -n', or lower --threads." : remedy),
        cause);
  }
}
