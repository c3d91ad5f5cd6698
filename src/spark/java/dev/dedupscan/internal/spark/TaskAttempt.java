package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.util.Failures;
import java.io.Closeable;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskCompletionListener;

/** One try at a task: what it must release, whether it was killed, and which faults end it. */
final class TaskAttempt {
  private final TaskContext context = TaskContext.get();
  private final ClusterConfig config;
  private final boolean last;

  TaskAttempt(ClusterConfig config) {
    this.config = config;
    last = context.attemptNumber() + 1 >= config.attempts();
  }

  /** Closes a resource however the task ends, on its thread, and before those owned earlier. */
  <T extends AutoCloseable> T own(T resource) {
    TaskCompletionListener closing =
        ended -> {
          try {
            resource.close();
          } catch (Exception e) {
            throw new IllegalStateException(e);
          }
        };
    context.addTaskCompletionListener(closing);
    return resource;
  }

  /** A place among the executor's own scratch directories, which Spark clears if it dies. */
  SpillArea newSpillArea() {
    List<Path> directories = new ArrayList<>();
    for (File directory : SparkEnv.get().blockManager().diskBlockManager().localDirs()) {
      directories.add(directory.toPath());
    }
    return own(new SpillArea(directories, warning -> {}));
  }

  HadoopStorage newStorage(Findings findings) {
    HadoopStorage storage = config.storage(findings);
    this.<Closeable>own(storage::close);
    return storage;
  }

  void checkNotKilled() {
    if (context.isInterrupted()) {
      throw new TaskKilledException();
    }
  }

  /**
   * Returns the words for a fault that is to be reported. One that may pass fails the task instead,
   * for Spark to try it again, unless that would fail the whole job.
   */
  String accept(String path, IOException fault) {
    if (!last && !isLasting(fault)) {
      throw new UncheckedIOException("cannot read " + path + ": " + reason(fault), fault);
    }
    return reason(fault);
  }

  static boolean isLasting(IOException fault) {
    return fault instanceof FileNotFoundException
        || fault instanceof NoSuchFileException
        || fault instanceof NotDirectoryException
        || fault instanceof AccessDeniedException
        || fault instanceof AccessControlException;
  }

  /** A remote exception's message goes on with the server's stack trace. */
  static String reason(Throwable fault) {
    return Failures.reason(fault).lines().findFirst().orElse("");
  }
}
