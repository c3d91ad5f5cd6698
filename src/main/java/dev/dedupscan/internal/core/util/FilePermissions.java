package dev.dedupscan.internal.core.util;

import com.google.common.collect.Maps;
import com.google.common.primitives.Bytes;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Gives a new file the owner, group and permissions of the one that it replaces, and never wider
 * ones.
 */
final class FilePermissions {
  private static final String ACCESS_LIST = "system.posix_acl_access";
  private static final int LONGEST_ATTRIBUTE = 64 * Sizes.KIB;

  private static final Map<PosixFilePermission, PosixFilePermission> GROUP_TO_OTHERS =
      Map.of(
          PosixFilePermission.GROUP_READ, PosixFilePermission.OTHERS_READ,
          PosixFilePermission.GROUP_WRITE, PosixFilePermission.OTHERS_WRITE,
          PosixFilePermission.GROUP_EXECUTE, PosixFilePermission.OTHERS_EXECUTE);

  private FilePermissions() {}

  /** The calls of Linux for a file's access control list, which the JDK does not offer. */
  interface Attributes extends Library {
    long getxattr(byte[] path, String name, byte[] value, long size);

    int setxattr(byte[] path, String name, byte[] value, long size, int flags);

    int removexattr(byte[] path, String name);
  }

  static void copy(Path from, Path to) throws IOException {
    PosixFileAttributes old = Files.readAttributes(from, PosixFileAttributes.class);
    PosixFileAttributeView view =
        Files.getFileAttributeView(to, PosixFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
    try {
      view.setGroup(old.group());
      view.setOwner(old.owner());
    } catch (FileSystemException notAllowed) {
      // Only root may give a file away, and others may choose only among their own groups.
    }

    // What the group may do beyond all others is safe only for the same group. With an access
    // control list, those bits are the most that any entry grants, and are safe only with that
    // list.
    Set<PosixFilePermission> permissions = new HashSet<>(old.permissions());
    Set<PosixFilePermission> beyondOthers =
        Maps.filterEntries(
                GROUP_TO_OTHERS,
                bit ->
                    old.permissions().contains(bit.getKey())
                        && !old.permissions().contains(bit.getValue()))
            .keySet();
    if (!copyAccessList(from, to) || !view.readAttributes().group().equals(old.group())) {
      permissions.removeAll(beyondOthers);
    }
    view.setPermissions(permissions);
  }

  /** Returns false if the file may have a list that could not be copied. */
  private static boolean copyAccessList(Path from, Path to) {
    if (!System.getProperty("os.name").equals("Linux")) {
      return true;
    }
    try {
      Attributes calls = Native.load(Platform.C_LIBRARY_NAME, Attributes.class);
      byte[] list = new byte[LONGEST_ATTRIBUTE];
      long length = calls.getxattr(terminated(from), ACCESS_LIST, list, list.length);
      if (length <= 0) {
        // The new file may have got a list from its directory.
        calls.removexattr(terminated(to), ACCESS_LIST);
        return true;
      }
      return calls.setxattr(terminated(to), ACCESS_LIST, list, length, 0) == 0;
    } catch (LinkageError noJna) {
      return false;
    }
  }

  private static byte[] terminated(Path path) {
    return Bytes.concat(PathNames.bytes(path), new byte[1]);
  }
}
