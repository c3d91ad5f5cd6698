package dev.dedupscan.internal.source.os;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.source.storage.SystemError;
import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Arrays;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Linux system calls on x86-64 and arm64. Each returns its result, or the error number negated.
 *
 * <p>They go through {@code syscall(2)}, as the C library's own names and structures differ between
 * glibc's versions and musl, while the kernel's never change. {@code newfstatat} is in every kernel
 * that runs Java, which {@code statx} is not, so that only ever spares a call. Initialising this
 * class loads JNA.
 */
final class Syscalls {
  private static final boolean ARM = System.getProperty("os.arch").equals("aarch64");

  static final int EPERM = 1;
  static final int ENOENT = 2;
  static final int EINTR = 4;
  static final int ENXIO = 6;
  static final int EAGAIN = 11;
  static final int EACCES = 13;
  static final int ENOTDIR = 20;
  static final int EINVAL = 22;
  static final int ELOOP = 40;

  static final int O_EXCL = 0x80;
  static final int O_NOCTTY = 0x100;
  static final int O_NONBLOCK = 0x800;
  static final int O_DIRECT = ARM ? 0x10000 : 0x4000;
  static final int O_DIRECTORY = ARM ? 0x4000 : 0x10000;
  static final int O_NOFOLLOW = ARM ? 0x8000 : 0x20000;
  static final int O_NOATIME = 0x40000;
  static final int O_PATH = 0x200000;
  static final int AT_FDCWD = -100;
  static final int SEEK_END = 2;
  static final int SEEK_DATA = 3;
  static final int SEEK_HOLE = 4;

  /** The length of {@code struct stat} in longs, on the architecture where it is longer. */
  static final int STAT_LONGS = 18;

  private static final int O_CLOEXEC = 0x80000;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int AT_NO_AUTOMOUNT = 0x800;
  private static final int AT_EMPTY_PATH = 0x1000;
  private static final int AT_STATX_DONT_SYNC = 0x4000;
  private static final int STATX_TYPE_MTIME_SIZE = 0x1 | 0x40 | 0x200;
  private static final int STATX_LONGS = 32;
  private static final int F_GETFL = 3;
  private static final int F_SETFL = 4;

  private static final int OPENAT = ARM ? 56 : 257;
  private static final int CLOSE = ARM ? 57 : 3;
  private static final int PREAD64 = ARM ? 67 : 17;
  private static final int LSEEK = ARM ? 62 : 8;
  private static final int NEWFSTATAT = ARM ? 79 : 262;
  private static final int FSTAT = ARM ? 80 : 5;
  private static final int STATX = ARM ? 291 : 332;
  private static final int GETDENTS64 = ARM ? 61 : 217;
  private static final int IOCTL = ARM ? 29 : 16;
  private static final int SYNCFS = ARM ? 267 : 306;
  private static final int FCNTL = ARM ? 25 : 72;
  private static final int FADVISE64 = ARM ? 223 : 221;
  private static final int POSIX_FADV_DONTNEED = 4;

  static {
    // For a user without a home, Java's is "?", and JNA would unpack itself below the working
    // directory.
    File home = new File(System.getProperty("user.home"));
    if (!home.isAbsolute() || !home.isDirectory()) {
      System.getProperties().putIfAbsent("jna.tmpdir", System.getProperty("java.io.tmpdir"));
    }
    Native.register(Syscalls.class, NativeLibrary.getProcess());
  }

  private Syscalls() {}

  /** Loads the JNA binding, or throws a {@link LinkageError}. */
  static void load() {
    Native.getLastError();
  }

  static int openat(int directory, byte[] path, int flags) {
    byte[] name = terminated(path);
    return retried(() -> syscall(OPENAT, directory, name, flags | O_CLOEXEC));
  }

  static void close(int descriptor) {
    // Nothing was written, so a failure here loses nothing.
    syscall(CLOSE, descriptor, 0, 0, 0);
  }

  static int pread(int descriptor, ByteBuffer into, long position) {
    long address = Pointer.nativeValue(Native.getDirectBufferPointer(into)) + into.position();
    try {
      return retried(() -> syscall(PREAD64, descriptor, address, into.remaining(), position));
    } finally {
      Reference.reachabilityFence(into);
    }
  }

  static long lseek(int descriptor, long position, int whence) {
    return orError(syscall(LSEEK, descriptor, position, whence, 0));
  }

  static int fstatat(int directory, byte[] path, long[] stat, boolean followLink) {
    byte[] name = terminated(path);
    int flags = followLink ? 0 : AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT;
    return retried(() -> syscall(NEWFSTATAT, directory, name, stat, flags));
  }

  static int fstat(int descriptor, long[] stat) {
    return retried(() -> syscall(FSTAT, descriptor, stat));
  }

  /** What the kernel remembers of an open file. */
  record Remembered(FileInfo.Type type, long size, long modifiedNanos) {}

  /** Unlike {@link #fstat}, this never asks a server. Returns null if the kernel cannot do that. */
  static @Nullable Remembered remembered(int descriptor) {
    long[] statx = new long[STATX_LONGS];
    long result =
        syscall(
            STATX,
            descriptor,
            new byte[1],
            AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
            STATX_TYPE_MTIME_SIZE,
            statx);
    if (result != 0 || (statx[0] & STATX_TYPE_MTIME_SIZE) != STATX_TYPE_MTIME_SIZE) {
      return null;
    }
    FileInfo.Type type = UnixModes.type((char) (statx[3] >>> Integer.SIZE));
    return new Remembered(type, statx[5], statx[14] * 1_000_000_000 + (int) statx[15]);
  }

  static int getdents(int descriptor, byte[] entries) {
    return retried(() -> syscall(GETDENTS64, descriptor, entries, entries.length));
  }

  static int ioctl(int descriptor, long request, long[] argument) {
    return retried(() -> syscall(IOCTL, descriptor, request, argument));
  }

  static int syncfs(int descriptor) {
    return retried(() -> syscall(SYNCFS, descriptor, 0, 0, 0));
  }

  /** Has the kernel forget what it has cached of a file, apart from what is still to be written. */
  static void dropCache(int descriptor) {
    syscall(FADVISE64, descriptor, 0, 0, POSIX_FADV_DONTNEED);
  }

  static void clearFlag(int descriptor, int flag) {
    syscall(FCNTL, descriptor, F_SETFL, syscall(FCNTL, descriptor, F_GETFL, 0, 0) & ~flag, 0);
  }

  /**
   * Reads a {@code struct stat}. The two layouts differ only in where mode, links and owner are.
   */
  static FileInfo describe(long[] stat) {
    FileInfo.Type type = UnixModes.type((int) stat[ARM ? 2 : 3]);
    long links = ARM ? stat[2] >>> Integer.SIZE : stat[2];
    long modified = stat[11] * 1_000_000_000 + stat[12];
    FileInfo.Identity identity = UnixModes.identity(type, stat[0], stat[1], stat[ARM ? 4 : 5]);
    long size = type == FileInfo.Type.PIPE ? FileInfo.UNKNOWN_SIZE : stat[6];
    return new FileInfo(
        type,
        size,
        stat[8] * 512,
        modified,
        stat[13] * 1_000_000_000 + stat[14],
        links,
        identity,
        ARM ? stat[3] & 0xffff_ffffL : stat[3] >>> Integer.SIZE);
  }

  /** The exception that the JDK would throw for a failed call's result. */
  static IOException failure(long result, byte[] path) {
    String name = PathNames.name(path);
    return switch ((int) -result) {
      case ENOENT -> new NoSuchFileException(name);
      case EACCES -> new AccessDeniedException(name);
      case ENOTDIR -> new NotDirectoryException(name);
      default -> new SystemError(name, (int) -result, strerror((int) -result));
    };
  }

  /** Repeats a call for as long as signals interrupt it. */
  private static int retried(LongSupplier call) {
    long result = orError(call.getAsLong());
    while (result == -EINTR) {
      result = orError(call.getAsLong());
    }
    return (int) result;
  }

  private static long orError(long result) {
    return result == -1 ? -Native.getLastError() : result;
  }

  private static byte[] terminated(byte[] path) {
    return Arrays.copyOf(path, path.length + 1);
  }

  private static native long syscall(long number, long a, long b, long c, long d);

  private static native long syscall(long number, long a, byte[] b, long c);

  private static native long syscall(long number, long a, long[] b);

  private static native long syscall(long number, long a, byte[] b, long[] c, long d);

  private static native long syscall(long number, long a, long b, long[] c);

  private static native long syscall(long number, long a, byte[] b, long c, long d, long[] e);

  private static native String strerror(int error);
}
