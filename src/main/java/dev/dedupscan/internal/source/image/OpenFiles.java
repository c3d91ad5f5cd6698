package dev.dedupscan.internal.source.image;

import static java.util.Comparator.comparingLong;

import com.google.common.io.Closer;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.storage.SystemError;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/** Opens the files of one disk as they are needed, and keeps only a few open. Thread-safe. */
final class OpenFiles implements Closeable {
  static final int OPEN_LIMIT = 32;

  private final FileAccess access;

  @GuardedBy("this")
  private final IdentityHashMap<ImageFile, Handle> open = new IdentityHashMap<>();

  private final Semaphore readers;

  @GuardedBy("this")
  private long clock;

  @GuardedBy("this")
  private boolean changed;

  @GuardedBy("this")
  private boolean closed;

  OpenFiles(FileAccess access) {
    this(access, Integer.MAX_VALUE);
  }

  OpenFiles(FileAccess access, int readers) {
    this.access = access;
    this.readers = new Semaphore(readers, true);
  }

  /** An open file. Closing the handle ends one use of it, and leaves the file open. */
  private final class Handle implements AutoCloseable {
    final Content content;
    final RangeCache ranges = new RangeCache();
    int users;
    long lastUse;

    Handle(Content content) {
      this.content = content;
    }

    @Override
    public void close() {
      synchronized (OpenFiles.this) {
        users--;
      }
    }
  }

  long size(ImageFile part) throws IOException {
    try (Handle handle = acquire(part)) {
      return handle.content.size();
    }
  }

  /** Fills the buffer, unless the file ends first. */
  void readUpTo(ImageFile part, ByteBuffer into, long offset) throws IOException {
    readers.acquireUninterruptibly();
    try (Handle handle = acquire(part)) {
      for (long at = offset; into.hasRemaining() && at < handle.content.size(); ) {
        int count = handle.content.read(into, at);
        if (count < 0) {
          return;
        }
        at += count;
      }
    } finally {
      readers.release();
    }
  }

  /** Reads a structure whose length the caller has capped. The buffer is big-endian. */
  ByteBuffer structure(ImageFile part, long offset, int length, String what) throws IOException {
    require(part, offset, length, what);
    ByteBuffer bytes = ByteBuffer.allocate(length);
    readUpTo(part, bytes, offset);
    if (bytes.hasRemaining()) {
      throw pastEnd(part, what);
    }
    return bytes.flip();
  }

  /** Checks that the file holds a range. */
  void require(ImageFile part, long offset, long length, String what) throws IOException {
    if (offset < 0 || length < 0 || offset > size(part) - length) {
      throw pastEnd(part, what);
    }
  }

  static ImageException pastEnd(ImageFile part, String what) {
    return part.damaged(what + " lies past the end of the file, which may be cut short");
  }

  /** The file's own data or hole at an offset. What is missing from its end is no hole. */
  RangeCache.Range rangeAt(ImageFile part, long offset) throws IOException {
    try (Handle handle = acquire(part)) {
      RangeCache.Range known = handle.ranges.at(offset);
      if (known != null) {
        return known;
      }
      Content file = handle.content;
      if (offset >= file.size()) {
        return handle.ranges.add(file.size(), Long.MAX_VALUE, true);
      }
      long data = file.nextData(offset);
      return data > offset
          ? handle.ranges.add(offset, data, false)
          : handle.ranges.add(offset, Math.max(offset + 1, file.nextHole(offset)), true);
    }
  }

  /** Whether any file that was opened has been written to since it was found. */
  synchronized boolean changed() throws IOException {
    for (Handle handle : open.values()) {
      changed |= handle.content.changed();
    }
    return changed;
  }

  private synchronized Handle acquire(ImageFile part) throws IOException {
    Handle handle = open.get(part);
    if (handle == null) {
      if (closed) {
        throw new IOException("the disk image is closed");
      }
      if (open.size() >= OPEN_LIMIT) {
        closeLongestIdle();
      }
      try {
        handle = new Handle(part.open(access));
      } catch (IOException e) {
        // An outage is no fault of the image, and is crossed like any other.
        if (SystemError.mayPass(e)) {
          throw e;
        }

        throw (IOException) part.refused("cannot be opened: " + Failures.reason(e)).initCause(e);
      }
      open.put(part, handle);
    }
    handle.users++;
    handle.lastUse = clock++;
    return handle;
  }

  @GuardedBy("this")
  private void closeLongestIdle() throws IOException {
    Optional<Handle> idlest =
        open.values().stream().filter(one -> one.users == 0).min(comparingLong(one -> one.lastUse));
    if (idlest.isPresent()) {
      open.values().remove(idlest.get());
      try (Content file = idlest.get().content) {
        changed |= file.changed();
      }
    }
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    try (Closer files = Closer.create()) {
      open.values().forEach(handle -> files.register(handle.content));
      open.clear();
    }
  }
}
