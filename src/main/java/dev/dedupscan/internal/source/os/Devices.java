package dev.dedupscan.internal.source.os;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Numbers the devices that files lie on. Partitions and volumes of the same disks are one device,
 * as are the datasets of a ZFS pool. Any other mount is one by itself. Thread-safe.
 */
public final class Devices {
  /** Further devices share these numbers, since each has queues of its own. */
  public static final int LIMIT = 64;

  private final Map<String, Integer> numbers = new HashMap<>();
  private final Map<Long, Integer> known = new ConcurrentHashMap<>();

  /** Returns the number of a file, directory or block device in this mount, and remembers it. */
  public int meet(FileInfo info, Supplier<Mount> mount) {
    Integer number = known.get(keyOf(info));
    if (number == null) {
      number = numberOf(nameOf(info, mount.get()));
      known.put(keyOf(info), number);
    }
    return number;
  }

  /** The devices so far are numbered from 0 up to this. */
  public synchronized int count() {
    return Math.min(LIMIT, numbers.size());
  }

  /** The number of something that has been met. */
  public int numberOf(FileInfo info) {
    return known.getOrDefault(keyOf(info), 0);
  }

  private synchronized int numberOf(String name) {
    numbers.putIfAbsent(name, numbers.size() % LIMIT);
    return Objects.requireNonNull(numbers.get(name));
  }

  private static long keyOf(FileInfo info) {
    FileInfo.Identity identity = info.identity();
    return identity == null
        ? 0
        : info.type() == FileInfo.Type.BLOCK_DEVICE ? ~identity.inode() : identity.device();
  }

  private static String nameOf(FileInfo info, Mount mount) {
    if (mount.type().equals("zfs") && info.type() != FileInfo.Type.BLOCK_DEVICE) {
      return "pool " + PathNames.name(mount.source()).split("[/@]", 2)[0];
    }
    long key = keyOf(info);
    Path node = Path.of("/sys/dev/block", UnixModes.majorMinor(key < 0 ? ~key : key));
    Path source = mount.sourcePath();
    try {
      if (!Files.exists(node) && key >= 0 && source != null && source.startsWith("/dev")) {
        // Btrfs and FUSE give their files a number that belongs to no disk.
        node = Path.of("/sys/class/block", PathNames.lastName(source.toRealPath()));
      }
      if (Files.exists(node)) {
        return DeviceOverlaps.disksOf(node).toString();
      }
    } catch (IOException noSuchNode) {
      // The mount then stands for itself.
    }
    return key < 0 || mount.device().isEmpty() ? Long.toString(key) : mount.device();
  }
}
