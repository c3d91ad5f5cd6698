package dev.dedupscan.internal.util;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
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
    String unique = Long.toHexString(ThreadLocalRandom.current().nextLong());
    temporary = destination.resolveSibling(TemporaryNames.file(unique));
    channel = disk.open(temporary, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
    try {
      // Before any byte is written, since the file that it replaces may be private.
      if (isPosix(destination) && Files.exists(destination)) {
        Files.setPosixFilePermissions(temporary, Files.getPosixFilePermissions(destination));
      }
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  /** Fails now, without touching {@code path}, if it could not be written later. */
  public static void checkWritable(Path path) {
    try {
      new AtomicFile(path, FileOpener.REAL).close();
    } catch (IOException e) {
      throw new InvalidSettingException(
          e, "cannot write %s: %s. Name a file in a writable directory.", path, Failures.reason(e));
    }
  }

  public static void write(Path path, byte[] content, FileOpener disk) throws IOException {
    try (AtomicFile file = new AtomicFile(path, disk)) {
      Channels.newOutputStream(file.channel).write(content);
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
    channel.close();
    Files.move(temporary, destination, StandardCopyOption.ATOMIC_MOVE);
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
