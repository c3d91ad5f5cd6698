package dev.dedupscan.internal.source.os;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The calls into the operating system that differ between Linux and the rest. Thread-safe. */
public interface SystemFiles {
  /** Positions, lengths and buffer addresses that are multiples of this suit direct I/O. */
  int ALIGNMENT = 4096;

  static ByteBuffer alignedBuffer(int bytes) {
    return ByteBuffer.allocateDirect(bytes + ALIGNMENT).alignedSlice(ALIGNMENT);
  }

  /** Describes a path. The size of a block device is left to {@link OpenFile#deviceSize}. */
  FileInfo stat(byte[] path, boolean followLink) throws IOException;

  /**
   * Opens a file or block device.
   *
   * @throws NoSuchFileException also if something of another type has taken its place
   */
  OpenFile open(byte[] path, FileInfo.Type type, boolean followLink, boolean direct)
      throws IOException;

  /**
   * Opens a directory.
   *
   * @throws NoSuchFileException also if something of another type has taken its place
   */
  Listing list(byte[] path, boolean followLink) throws IOException;

  /** Reads the mount table as it is now. */
  default MountTable mounts() {
    return new MountTable();
  }

  /** Closes what it has kept open to resolve long paths. */
  default void close() {}

  /** Takes the extents of a file. */
  interface ExtentSink {
    /** {@code opaque} says that its length on disk may differ, as when it is compressed. */
    void accept(long offset, long physical, long length, boolean opaque) throws IOException;
  }

  /** A file or block device that several threads may read at once. */
  interface OpenFile extends Closeable {
    /** Whether reads bypass the cache, and so must be aligned. It may end at any read. */
    boolean isDirect();

    /** Reads into a native buffer and advances it; returns the count, which is 0 at the end. */
    int read(ByteBuffer into, long position) throws IOException;

    /** The first offset of data from {@code position} on, or the file's present end. */
    long seekData(long position) throws IOException;

    /** The first offset of a hole from {@code position} on, or the largest long if unknown. */
    long seekHole(long position) throws IOException;

    long deviceSize() throws IOException;

    /** Lists the extents that something else refers to as well. False if the system cannot tell. */
    default boolean listSharedExtents(ExtentSink sink) throws IOException {
      return false;
    }

    default boolean isOnXfsWithoutReflinks() {
      return false;
    }

    FileInfo stat() throws IOException;

    default boolean isUnchangedSince(FileInfo found) throws IOException {
      FileInfo now = stat();
      return now.size() == found.size() && now.modifiedNanos() == found.modifiedNanos();
    }
  }

  /** The entries of a directory, fetched as they are asked for. Only {@link #next} needs a lock. */
  interface Listing extends Closeable {
    /** Describes the directory itself. */
    FileInfo info();

    /** The next entry's name, or null at the end. */
    byte @Nullable [] next() throws IOException;

    /** Describes an entry without following it. */
    FileInfo stat(byte[] name) throws IOException;

    /** Opens an entry that is a directory, without following it. */
    Listing list(byte[] name) throws IOException;
  }
}
