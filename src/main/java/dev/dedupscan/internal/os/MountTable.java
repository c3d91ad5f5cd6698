package dev.dedupscan.internal.os;

import dev.dedupscan.internal.util.PathHash;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the mount table says of the file systems that a walk meets. Not thread-safe. */
public final class MountTable {
  private static final Path LINUX_TABLE = Path.of("/proc/self/mountinfo");
  private static final Set<String> PSEUDO_TYPES =
      Set.of(
          ("proc sysfs devtmpfs devpts cgroup cgroup2 cpuset debugfs tracefs securityfs selinuxfs"
                  + " smackfs configfs efivarfs pstore bpf mqueue hugetlbfs binfmt_misc fusectl"
                  + " nsfs nfsd rpc_pipefs resctrl xenfs fuse.lxcfs devfs fdescfs procfs"
                  + " linprocfs linsysfs ctfs objfs")
              .split(" ", -1));

  private final Set<String> pseudoDevices = new HashSet<>();
  private final List<Path> bindPoints = new ArrayList<>();
  private final Map<Long, Boolean> verdicts = new HashMap<>();
  private final Set<Long> pointHashes = new HashSet<>();
  private final boolean tabled;
  private int longestPoint;

  public MountTable() {
    String table;
    try {
      table = new String(Files.readAllBytes(LINUX_TABLE), StandardCharsets.ISO_8859_1);
    } catch (IOException notLinux) {
      table = "";
    }
    tabled = !table.isEmpty();
    for (String line : table.split("\n", -1)) {
      // id, parent, major:minor, root, mount point, options, optional fields, "-", type, ...
      List<String> fields = Arrays.asList(line.split(" ", -1));
      int dash = fields.indexOf("-");
      if (dash < 0) {
        continue;
      }
      byte[] point = unescape(fields.get(4));
      longestPoint = Math.max(longestPoint, point.length);
      pointHashes.add(PathHash.of(point));
      if (PSEUDO_TYPES.contains(fields.get(dash + 1))) {
        pseudoDevices.add(fields.get(2));
      } else if (!fields.get(3).equals("/")) {
        bindPoints.add(PathNames.path(point));
      }
    }
  }

  /** A hash of the mount point that a real path lies under. */
  public long mountOf(byte[] real) {
    long prefix = PathHash.EMPTY;
    long mount = prefix;
    for (int i = 0; i < Math.min(real.length, longestPoint); i++) {
      prefix = PathHash.append(prefix, real[i]);
      if ((i + 1 == real.length || real[i + 1] == '/') && pointHashes.contains(prefix)) {
        mount = prefix;
      }
    }
    return mount;
  }

  /** Whether the path, on {@code device}, shows the kernel's state and not stored data. */
  public boolean isPseudo(long device, byte[] path) {
    return verdicts.computeIfAbsent(
        device,
        unused ->
            tabled ? pseudoDevices.contains(UnixModes.majorMinor(device)) : hasPseudoType(path));
  }

  private static boolean hasPseudoType(byte[] path) {
    try {
      return PSEUDO_TYPES.contains(Files.getFileStore(PathNames.path(path)).type());
    } catch (IOException unknown) {
      return false;
    }
  }

  /** Where a part of a file system, perhaps one file, is mounted at or below a real path. */
  public List<Path> bindPointsBelow(Path directory) {
    return bindPoints.stream().filter(point -> point.startsWith(directory)).toList();
  }

  /** The table writes a space, tab, line end or backslash as a backslash and three octal digits. */
  private static byte[] unescape(String field) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    for (int i = 0; i < field.length(); ) {
      boolean escaped = field.charAt(i) == '\\';
      bytes.write(escaped ? Integer.parseInt(field, i + 1, i + 4, 8) : field.charAt(i));
      i += escaped ? 4 : 1;
    }
    return bytes.toByteArray();
  }
}
