package dev.dedupscan.internal.source.storage;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.util.PathNames;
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
  private final Storage storage;

  @GuardedBy("this")
  private final Map<String, Integer> numbers = new HashMap<>();

  private final Map<Long, Integer> known = new ConcurrentHashMap<>();

  public Devices(Storage storage) {
    this.storage = storage;
  }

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
    return Math.min(Budget.MAX_DEVICES, numbers.size());
  }

  /** The number of something that has been met. */
  public int numberOf(FileInfo info) {
    return known.getOrDefault(keyOf(info), 0);
  }

  private synchronized int numberOf(String name) {
    numbers.putIfAbsent(name, numbers.size() % Budget.MAX_DEVICES);
    return Objects.requireNonNull(numbers.get(name));
  }

  private static long keyOf(FileInfo info) {
    FileInfo.Identity identity = info.identity();
    return identity == null
        ? 0
        : info.type() == FileInfo.Type.BLOCK_DEVICE ? ~identity.inode() : identity.device();
  }

  private String nameOf(FileInfo info, Mount mount) {
    if (mount.type().equals("zfs") && info.type() != FileInfo.Type.BLOCK_DEVICE) {
      return "pool " + PathNames.name(mount.source()).split("[/@]", 2)[0];
    }
    String disks = storage.disksUnder(info, mount);
    if (disks != null) {
      return disks;
    }
    long key = keyOf(info);
    return key < 0 || mount.device().isEmpty() ? Long.toString(key) : mount.device();
  }
}
