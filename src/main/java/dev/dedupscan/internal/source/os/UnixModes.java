package dev.dedupscan.internal.source.os;

import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.util.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads the fields of {@code stat(2)} that mean the same on every Unix. */
public final class UnixModes {
  public static final int PIPE = 0x1000;
  public static final int CHARACTER_DEVICE = 0x2000;
  public static final int BLOCK_DEVICE = 0x6000;
  public static final int FILE = 0x8000;
  private static final int TYPE_BITS = 0xf000;

  /** Stands for the file system in a block device's identity, whose inode is its device number. */
  private static final long BLOCK_DEVICES = -1;

  private UnixModes() {}

  /** The type bits of a file, or 0 if it is missing or this is no Unix. */
  public static int of(Path file) throws IOException {
    return Files.exists(file) && AtomicFile.isPosix(file)
        ? (Integer) Files.getAttribute(file, "unix:mode") & TYPE_BITS
        : 0;
  }

  static FileInfo.Type type(int mode) {
    return switch (mode & TYPE_BITS) {
      case FILE -> FileInfo.Type.FILE;
      case 0x4000 -> FileInfo.Type.DIRECTORY;
      case 0xa000 -> FileInfo.Type.LINK;
      case BLOCK_DEVICE -> FileInfo.Type.BLOCK_DEVICE;
      case PIPE -> FileInfo.Type.PIPE;
      default -> FileInfo.Type.OTHER;
    };
  }

  /** Two device nodes for one disk have one identity. Inode 0 means that there are no numbers. */
  static FileInfo.@Nullable Identity identity(
      FileInfo.Type type, long device, long inode, long representedDevice) {
    if (type == FileInfo.Type.BLOCK_DEVICE) {
      return new FileInfo.Identity(BLOCK_DEVICES, representedDevice);
    }
    return inode == 0 ? null : new FileInfo.Identity(device, inode);
  }
}
