package dev.dedupscan.internal.store.checkpoint;

import dev.dedupscan.internal.core.util.AtomicFile;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.ForeignFileException;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.RefusedFileException;
import dev.dedupscan.internal.core.util.TemporaryNames;
import dev.dedupscan.internal.store.format.Envelope;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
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
    checkHoldsNothingForeign(TemporaryNames.checkpointIn(named));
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

  /**
   * A scan truncates and deletes the files that have a checkpoint's names, so those must be its
   * own.
   */
  private static void checkHoldsNothingForeign(Path directory) throws IOException {
    if (!Files.isDirectory(directory) || !Files.isReadable(directory)) {
      return;
    }
    Path manifest = directory.resolve(Checkpoint.MANIFEST);
    Path journal = directory.resolve(Checkpoint.JOURNAL);
    Envelope.CHECKPOINT.kind().checkReplaceable(manifest);
    Envelope.CHECKPOINT.kind().checkReplaceable(directory.resolve(Checkpoint.ENDED));
    if (!Files.exists(manifest)) {
      JournalFile.KIND.checkReplaceable(journal);
    }
    try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
      for (Path file : files) {
        // A scan makes its journal first and removes it last, and it makes no links.
        if ((file.equals(journal) || TemporaryNames.isRun(file.getFileName().toString()))
            && (Files.isSymbolicLink(file) || !Files.exists(journal) && !Files.exists(manifest))) {
          throw new ForeignFileException(
              "%s is not part of a checkpoint, so it is left as it is. Choose another directory.",
              file);
        }
      }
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
