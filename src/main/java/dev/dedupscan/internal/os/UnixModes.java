package dev.dedupscan.internal.os;

import org.jspecify.annotations.Nullable;

/** Reads the fields of {@code stat(2)} that mean the same on every Unix. */
final class UnixModes {
  /** Stands for the file system in a block device's identity, whose inode is its device number. */
  private static final long BLOCK_DEVICES = -1;

  private UnixModes() {}

  static FileInfo.Type type(int mode) {
    return switch (mode & 0xf000) {
      case 0x8000 -> FileInfo.Type.FILE;
      case 0x4000 -> FileInfo.Type.DIRECTORY;
      case 0xa000 -> FileInfo.Type.LINK;
      case 0x6000 -> FileInfo.Type.BLOCK_DEVICE;
      case 0x1000 -> FileInfo.Type.PIPE;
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

  /** A Linux device number as sysfs and the mount table write it, such as {@code 8:1}. */
  static String majorMinor(long device) {
    return (device >>> 8 & 0xfff) + ":" + (device & 0xff | device >>> 12 & 0xfff00);
  }
}
