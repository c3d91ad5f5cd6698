package dev.dedupscan.internal.os;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds block devices that hold the same sectors, by what sysfs says that each is built on. */
public final class DeviceOverlaps {
  private static final Path DEVICES = Path.of("/sys/dev/block");

  private final List<Device> accepted = new ArrayList<>();

  private record Device(String name, Path node, Set<Path> builtOn) {}

  /** Accepts a device, or returns a sentence on how it overlaps one that was accepted before. */
  public @Nullable String add(String name, FileInfo info) {
    FileInfo.Identity identity = info.identity();
    if (info.type() != FileInfo.Type.BLOCK_DEVICE || identity == null) {
      return null;
    }
    Device device;
    try {
      Path node = DEVICES.resolve(UnixModes.majorMinor(identity.inode())).toRealPath();
      device = new Device(name, node, new HashSet<>());
      collectBeneath(node, device.builtOn);
    } catch (IOException noSysfs) {
      return null;
    }
    for (Device other : accepted) {
      if (device.builtOn.contains(other.node)) {
        return overlap(device, other);
      }
      if (other.builtOn.contains(device.node)) {
        return overlap(other, device);
      }
    }
    accepted.add(device);
    return null;
  }

  private static String overlap(Device part, Device whole) {
    String remedy = ", so its data would count as its own duplicate. Name only one of the two.";
    return part.name + " lies on " + whole.name + remedy;
  }

  /** A partition's node is inside its disk's. LVM, RAID and multipath devices list "slaves". */
  private static void collectBeneath(Path node, Set<Path> found) throws IOException {
    List<Path> beneath = new ArrayList<>();
    if (Files.exists(node.resolve("partition"))) {
      beneath.add(node.resolve(".."));
    } else if (Files.isDirectory(node.resolve("slaves"))) {
      try (DirectoryStream<Path> members = Files.newDirectoryStream(node.resolve("slaves"))) {
        members.forEach(beneath::add);
      }
    }
    for (Path link : beneath) {
      Path lower = link.toRealPath();
      if (found.add(lower)) {
        collectBeneath(lower, found);
      }
    }
  }
}
