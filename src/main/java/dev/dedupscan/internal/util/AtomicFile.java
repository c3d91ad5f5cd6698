package dev.dedupscan.internal.util;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A file that appears whole or not at all: written under a temporary name beside its destination,
 * synced, then renamed. Closing it without {@link #commit} leaves the destination as it was.
 */
public final class AtomicFile implements Closeable {
  /** Leads the names of this process's files. Testing the lock of one of those would release it. */
  private static final String OWN = Long.toHexString(ThreadLocalRandom.current().nextLong()) + "-";

  private final Path destination;
  private final Path temporary;
  private final FileChannel channel;

  public AtomicFile(Path path, FileOpener disk) throws IOException {
    // Renaming over a link would replace the link, not the file that the user means.
    destination = Files.exists(path) ? path.toRealPath() : path.toAbsolutePath();
    if (Files.exists(destination) && !Files.isRegularFile(destination)) {
      throw new FileSystemException(path.toString(), null, "It is not a regular file");
    }
    if (Files.exists(destination) && !Files.isWritable(destination)) {
      throw new AccessDeniedException(path.toString());
    }
    String unique = OWN + Long.toHexString(ThreadLocalRandom.current().nextLong());
    temporary = destination.resolveSibling(TemporaryNames.file(unique));
    channel = disk.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    try {
      lock();
      // Before any byte is written, since the file that it replaces may be private.
      if (isPosix(destination) && Files.exists(destination)) {
        Files.setPosixFilePermissions(temporary, Files.getPosixFilePermissions(destination));
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /**
   * The system drops the lock when its process dies, which tells a later run to remove the file.
   */
  private void lock() {
    try {
      channel.tryLock();
    } catch (IOException noLocksHere) {
      // Then no other run can take the lock either, and each leaves the file alone.
    }
  }

  private void clearAbandonedSiblings() {
    Path directory = Objects.requireNonNull(temporary.getParent());
    try (DirectoryStream<Path> siblings =
        Files.newDirectoryStream(directory, TemporaryNames.FILE_GLOB)) {
      for (Path sibling : siblings) {
        if (!sibling.getFileName().toString().contains(OWN)) {
          clearIfAbandoned(sibling);
        }
      }
    } catch (IOException | DirectoryIteratorException e) {
      // A directory that cannot be listed may still be written to.
    }
  }

  private static void clearIfAbandoned(Path file) {
    try {
      // An empty file may be so new that it has not been locked yet.
      if (Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)
          && (Files.size(file) > 0 || TemporaryNames.isOld(file))) {
        try (FileChannel other = FileChannel.open(file, StandardOpenOption.WRITE)) {
          if (other.tryLock() != null) {
            Files.delete(file);
          }
        }
      }
    } catch (IOException | OverlappingFileLockException e) {
      // It is another user's, or another run has removed it.
    }
  }

  /**
   * Fails now, without touching {@code path}, if it could not be written later. Also removes the
   * temporary files that killed runs left beside it.
   */
  public static void checkWritable(Path path) {
    try (AtomicFile trial = new AtomicFile(path, FileOpener.REAL)) {
      trial.clearAbandonedSiblings();
    } catch (IOException e) {
      throw new InvalidSettingException(
          e, "cannot write %s: %s. Name a file in a writable directory.", path, Failures.reason(e));
    }
  }

  /** What fills a file. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  public static void write(Path path, Content content, FileOpener disk) throws IOException {
    try (AtomicFile file = new AtomicFile(path, disk)) {
      content.writeTo(Channels.newOutputStream(file.channel));
      file.commit();
    }
  }

  /** Makes the names in a directory survive a power loss, where the system offers that. */
  public static void syncDirectory(Path directory) {
    try (FileChannel entries = FileChannel.open(directory)) {
      entries.force(true);
    } catch (IOException e) {
      // Windows, some network mounts and a write-only directory refuse, though the names are there.
    }
  }

  public static boolean isPosix(Path path) {
    return path.getFileSystem().supportedFileAttributeViews().contains("posix");
  }

  public FileChannel channel() {
    return channel;
  }

  public void commit() throws IOException {
    channel.force(true);
    // It is renamed first, since closing drops its lock.
    Files.move(temporary, destination, StandardCopyOption.ATOMIC_MOVE);
    channel.close();
    syncDirectory(Objects.requireNonNull(destination.getParent()));
  }

  @Override
  public void close() throws IOException {
    try {
      channel.close();
    } finally {
      Files.deleteIfExists(temporary);
    }
  }
}
