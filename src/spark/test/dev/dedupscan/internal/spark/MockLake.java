package dev.dedupscan.internal.spark;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.AccessControlException;

/**
 * Local files behind the scheme {@code lake:}, so that they are read through Hadoop. A file's name
 * says what goes wrong with it.
 */
public final class MockLake extends RawLocalFileSystem {
  /** How many faults the files named {@code flaky*} have left to throw. */
  static final AtomicInteger PASSING_FAULTS = new AtomicInteger();

  static final Semaphore SLOW_READS = new Semaphore(0);
  static final AtomicInteger BACKWARD_SEEKS = new AtomicInteger();
  static final AtomicInteger OPEN_STREAMS = new AtomicInteger();

  /** Where a {@code flaky*} or {@code broken*} file fails. */
  static final int FAULT_OFFSET = 1 << 20;

  @Override
  public URI getUri() {
    return URI.create("lake:///");
  }

  @Override
  public String getScheme() {
    return "lake";
  }

  /** The local file system's own status cannot find the mode of a path with another scheme. */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus local = super.getFileStatus(path);
    PosixFileAttributes posix =
        Files.readAttributes(pathToFile(path).toPath(), PosixFileAttributes.class);
    return new FileStatus(
        local.getLen(),
        local.isDirectory(),
        1,
        local.getBlockSize(),
        local.getModificationTime(),
        0,
        FsPermission.valueOf("-" + PosixFilePermissions.toString(posix.permissions())),
        posix.owner().getName(),
        posix.group().getName(),
        local.getPath());
  }

  @Override
  public FileStatus[] listStatus(Path directory) throws IOException {
    if (directory.getName().startsWith("denied")) {
      throw new AccessControlException("Permission denied\n\tat the.server.Stack");
    }
    if (directory.getName().startsWith("flaky")) {
      failWhileFaultsAreLeft();
    }
    return super.listStatus(directory);
  }

  @Override
  public FSDataInputStream open(Path file, int bufferSize) throws IOException {
    String name = file.getName();
    if (name.startsWith("denied")) {
      throw new AccessControlException("Permission denied");
    }
    if (name.startsWith("gone")) {
      throw new FileNotFoundException("No such key");
    }
    return new FSDataInputStream(new Stream(name, super.open(file, bufferSize)));
  }

  private static void failWhileFaultsAreLeft() throws IOException {
    if (PASSING_FAULTS.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
      throw new IOException("Connection reset");
    }
  }

  private static final class Stream extends FSInputStream {
    private final String name;
    private final FSDataInputStream in;

    Stream(String name, FSDataInputStream in) {
      this.name = name;
      this.in = in;
      OPEN_STREAMS.incrementAndGet();
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (name.startsWith("flaky") && getPos() >= FAULT_OFFSET) {
        failWhileFaultsAreLeft();
      }
      if (name.startsWith("broken") && getPos() >= FAULT_OFFSET) {
        throw new IOException("Could not obtain block");
      }
      if (name.startsWith("slow")) {
        SLOW_READS.release();
        LockSupport.parkNanos(20_000_000);
      }
      return in.read(into, offset, length);
    }

    @Override
    public int read() throws IOException {
      return in.read();
    }

    @Override
    public void seek(long position) throws IOException {
      BACKWARD_SEEKS.addAndGet(position < getPos() ? 1 : 0);
      in.seek(position);
    }

    @Override
    public long getPos() throws IOException {
      return in.getPos();
    }

    @Override
    public boolean seekToNewSource(long position) {
      return false;
    }

    @Override
    public void close() throws IOException {
      OPEN_STREAMS.decrementAndGet();
      in.close();
    }
  }
}
