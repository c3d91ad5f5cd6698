package dev.dedupscan.internal.source.os;

import com.google.common.collect.Collections2;
import com.google.common.collect.Sets;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.source.storage.BlockDevice;
import dev.dedupscan.internal.source.storage.Mount;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What Linux's sysfs says of how block devices are built on each other. */
final class SysFs {
  private static final Path DEVICES = Path.of("/sys/dev/block");

  private SysFs() {}

  static BlockDevice describe(String name, long number) throws IOException {
    Path node = DEVICES.resolve(Mount.majorMinor(number)).toRealPath();
    Set<Path> beneath = beneath(node);
    List<Location> files = new ArrayList<>();
    for (Path layer : Sets.union(beneath, Set.of(node))) {
      // Only an attached loop device has this file.
      Path file = layer.resolve("loop/backing_file");
      if (Files.exists(file)) {
        byte[] line = Files.readAllBytes(file);
        files.add(Location.parse(Arrays.copyOf(line, Math.max(0, line.length - 1))));
      }
    }
    return new BlockDevice(
        name, node.toString(), Set.copyOf(Collections2.transform(beneath, Path::toString)), files);
  }

  /**
   * The whole disks at the bottom of the device with this number, or else of the one at {@code
   * source}.
   */
  static String disksUnder(long number, @Nullable Location source) throws IOException {
    Path node = DEVICES.resolve(Mount.majorMinor(number));
    if (!Files.exists(node) && source != null && source.name().startsWith("/dev/")) {
      // Btrfs and FUSE give their files a number that belongs to no disk.
      node =
          Path.of("/sys/class/block", PathNames.lastName(LocalStorage.pathOf(source).toRealPath()));
    }
    Set<Path> disks = new TreeSet<>();
    for (Path layer : Sets.union(beneath(node.toRealPath()), Set.of(node.toRealPath()))) {
      if (beneath(layer).isEmpty()) {
        disks.add(layer);
      }
    }
    return disks.toString();
  }

  private static Set<Path> beneath(Path node) throws IOException {
    Set<Path> found = new HashSet<>();
    collectBeneath(node, found);
    return found;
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
