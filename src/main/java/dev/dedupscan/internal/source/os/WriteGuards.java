package dev.dedupscan.internal.source.os;

import dev.dedupscan.internal.core.util.PathNames;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;

/**
 * What a writer of test data asks of Linux and the JDK does not offer. Elsewhere it does nothing.
 */
public final class WriteGuards {
  private WriteGuards() {}

  private static boolean isAvailable() {
    try {
      if (LinuxStorage.suitsThisSystem()) {
        Syscalls.load();
      }
      return LinuxStorage.suitsThisSystem();
    } catch (LinkageError noJna) {
      return false;
    }
  }

  /**
   * Keeps a block device from being mounted. Fails if it is mounted, or held by LVM, RAID or swap.
   */
  public static Closeable claim(Path device) throws IOException {
    if (!isAvailable()) {
      return () -> {};
    }
    int descriptor = open(device, Syscalls.O_EXCL);
    return () -> Syscalls.close(descriptor);
  }

  /** Writes out all that is cached for the file system of a file, and fails if that does. */
  public static void syncFileSystem(Path file) throws IOException {
    if (isAvailable()) {
      int descriptor = open(file, 0);
      int result = Syscalls.syncfs(descriptor);
      Syscalls.close(descriptor);
      LinuxStorage.checked(result, PathNames.bytes(file));
    }
  }

  private static int open(Path file, int flags) throws IOException {
    byte[] path = PathNames.bytes(file);
    return (int) LinuxStorage.checked(Syscalls.openat(Syscalls.AT_FDCWD, path, flags), path);
  }
}
