package dev.dedupscan.internal.checkpoint;

import dev.dedupscan.internal.util.AtomicFile;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.RefusedFileException;
import dev.dedupscan.internal.util.TemporaryNames;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Makes a checkpoint's directory, and keeps other scans out of it by a lock on its journal. */
final class CheckpointLock implements Closeable {
  /**
   * Closing any descriptor of a file drops the process's lock on it, so none may be opened twice.
   */
  private static final Set<Path> HELD_IN_THIS_JVM = ConcurrentHashMap.newKeySet();

  final FileChannel journalFile;

  private final Path realDirectory;
  private boolean closed;

  /** {@code named} is the directory that the user gave, in which that of the journal lies. */
  CheckpointLock(Path named, Path journal, FileOpener disk) throws IOException {
    realDirectory = create(named);
    if (!HELD_IN_THIS_JVM.add(realDirectory)) {
      throw inUse(named);
    }
    try {
      journalFile =
          disk.open(
              journal,
              StandardOpenOption.CREATE,
              StandardOpenOption.READ,
              StandardOpenOption.WRITE);
    } catch (IOException e) {
      HELD_IN_THIS_JVM.remove(realDirectory);
      throw unwritable(named, e);
    }
    boolean locked = false;
    try {
      locked = journalFile.tryLock() != null;
    } catch (OverlappingFileLockException e) {
      // This JVM has the directory through another mount or class loader.
    } finally {
      if (!locked) {
        close();
      }
    }
    if (!locked) {
      throw inUse(named);
    }
  }

  private static Path create(Path named) {
    Path directory = TemporaryNames.checkpointIn(named);
    try {
      Files.createDirectories(directory);
      if (AtomicFile.isPosix(directory)) {
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx------"));
      }
      AtomicFile.syncDirectory(named);
      return directory.toRealPath();
    } catch (IOException e) {
      throw unwritable(named, e);
    }
  }

  private static InvalidSettingException unwritable(Path named, IOException cause) {
    return new InvalidSettingException(
        cause,
        "cannot keep a checkpoint in %s: %s. Name a writable directory.",
        named,
        Failures.reason(cause));
  }

  private static RefusedFileException inUse(Path named) {
    return new RefusedFileException(
        "another scan is using the checkpoint in %s; wait for it, or choose another directory",
        named);
  }

  @Override
  public void close() throws IOException {
    try {
      journalFile.close();
    } finally {
      if (!closed) {
        closed = true;
        HELD_IN_THIS_JVM.remove(realDirectory);
      }
    }
  }
}
