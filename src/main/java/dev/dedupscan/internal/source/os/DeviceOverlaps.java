package dev.dedupscan.internal.source.os;

import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds block devices that hold the same sectors, by what sysfs says that each is built on. */
public final class DeviceOverlaps {
  private static final Path DEVICES = Path.of("/sys/dev/block");

  private final List<Device> accepted = new ArrayList<>();

  /** A block device by its node in sysfs, with the nodes of all that it is built on. */
  public record Device(String name, Path node, Set<Path> builtOn) {
    /** Null for anything else, and where there is no sysfs. */
    public static @Nullable Device of(String name, FileInfo info) {
      FileInfo.Identity identity = info.identity();
      if (info.type() != FileInfo.Type.BLOCK_DEVICE || identity == null) {
        return null;
      }
      try {
        Path node = DEVICES.resolve(UnixModes.majorMinor(identity.inode())).toRealPath();
        Device device = new Device(name, node, new HashSet<>());
        collectBeneath(node, device.builtOn);
        return device;
      } catch (IOException noSysfs) {
        return null;
      }
    }

    public boolean liesOn(Device other) {
      return node.equals(other.node) || builtOn.contains(other.node);
    }

    /** Whether they are, or are built on, any of the same devices. */
    public boolean isRelatedTo(Device other) {
      return !Collections.disjoint(stack(), other.stack());
    }

    /** The files behind the loop devices that it is or is built on. */
    public List<Path> backingFiles() {
      List<Path> files = new ArrayList<>();
      for (Path layer : stack()) {
        try {
          byte[] line = Files.readAllBytes(layer.resolve("loop/backing_file"));
          files.add(PathNames.path(Arrays.copyOf(line, Math.max(0, line.length - 1))));
        } catch (IOException noLoopDevice) {
          // Only an attached loop device has that file.
        }
      }
      return files;
    }

    private Set<Path> stack() {
      return Sets.union(builtOn, Set.of(node));
    }
  }

  /** Accepts a device, or returns a sentence on how it overlaps one that was accepted before. */
  public @Nullable String add(String name, FileInfo info) {
    Device device = Device.of(name, info);
    if (device == null) {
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

  /** The whole disks at the bottom of a device, which may be itself. */
  static Set<Path> disksOf(Path node) throws IOException {
    Set<Path> stack = new HashSet<>(Set.of(node.toRealPath()));
    collectBeneath(node.toRealPath(), stack);
    Set<Path> disks = new TreeSet<>();
    for (Path layer : stack) {
      Set<Path> beneath = new HashSet<>();
      collectBeneath(layer, beneath);
      if (beneath.isEmpty()) {
        disks.add(layer);
      }
    }
    return disks;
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
