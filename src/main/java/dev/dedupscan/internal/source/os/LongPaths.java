package dev.dedupscan.internal.source.os;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Splits a path that is too long for the kernel into an open directory and a short rest.
 * Thread-safe.
 *
 * <p>The last such directory stays open. Neighbours in a deep tree start from it, where resolving
 * each from the top would take time in the square of the depth.
 */
final class LongPaths {
  /** The kernel refuses a path of this many bytes. */
  private static final int PATH_MAX = 4096;

  private final AtomicReference<@Nullable Ancestor> kept = new AtomicReference<>();
  private volatile boolean closed;

  /** The directory that the first {@code length} bytes of {@code path} lead to. */
  private static final class Ancestor {
    final byte[] path;
    final int length;
    final int descriptor;

    @GuardedBy("this")
    private int users = 1;

    Ancestor(byte[] path, int length, int descriptor) {
      this.path = path;
      this.length = length;
      this.descriptor = descriptor;
    }

    synchronized boolean retainFor(byte[] other) {
      boolean leads =
          users > 0 && other.length > length && Arrays.equals(path, 0, length, other, 0, length);
      users += leads ? 1 : 0;
      return leads;
    }

    synchronized void release() {
      if (--users == 0) {
        Syscalls.close(descriptor);
      }
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Nothing changes the bytes, or compares two of these.
  record Route(int directory, byte[] rest, @Nullable Ancestor held) implements AutoCloseable {
    @Override
    public void close() {
      release(held);
    }
  }

  /**
   * Only a path from the working directory can be long, since any other base comes with one name.
   */
  Route route(int base, byte[] path) throws IOException {
    if (path.length < PATH_MAX || base != Syscalls.AT_FDCWD) {
      return new Route(base, path, null);
    }
    Ancestor from = kept.get();
    from = from != null && from.retainFor(path) ? from : null;
    int start = from == null ? 0 : from.length;
    while (path.length - start >= PATH_MAX) {
      int end = start + PATH_MAX - 1;
      while (end > start && path[end] != '/') {
        end--;
      }
      if (end == start) {
        break; // One name is too long, which the kernel will say.
      }
      byte[] step = Arrays.copyOfRange(path, start, end);
      int next =
          Syscalls.openat(
              from == null ? base : from.descriptor, step, Syscalls.O_PATH | Syscalls.O_DIRECTORY);
      release(from);
      start = end + 1;
      from = new Ancestor(path, start, (int) LinuxStorage.checked(next, path));
      keep(from.retainFor(path) ? from : null);
    }
    return new Route(
        from == null ? base : from.descriptor, Arrays.copyOfRange(path, start, path.length), from);
  }

  private void keep(@Nullable Ancestor ancestor) {
    release(kept.getAndSet(ancestor));
    if (closed) {
      release(kept.getAndSet(null));
    }
  }

  private static void release(@Nullable Ancestor ancestor) {
    if (ancestor != null) {
      ancestor.release();
    }
  }

  void close() {
    closed = true;
    keep(null);
  }
}
