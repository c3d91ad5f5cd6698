package dev.dedupscan.internal.source.os;

import com.google.common.io.MoreFiles;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.source.storage.BlockDevice;
import dev.dedupscan.internal.source.storage.Mount;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Linux's sysfs says of how block devices are built on each other. */
final class SysFs {
  private static final Path BY_NUMBER = Path.of("/sys/dev/block");
  private static final Path BY_NAME = Path.of("/sys/class/block");
  private static final Path BTRFS = Path.of("/sys/fs/btrfs");

  private SysFs() {}

  static BlockDevice describe(String name, long number) throws IOException {
    return describe(name, BY_NUMBER.resolve(Mount.majorMinor(number)));
  }

  private static BlockDevice describe(String name, Path link) throws IOException {
    Path node = link.toRealPath();
    // Only an attached loop device has this folder.
    Path loop = node.resolve("loop");
    if (!Files.exists(loop)) {
      // A partition's node is inside its disk's. LVM, RAID and multipath devices list "slaves".
      List<Path> beneath =
          Files.exists(node.resolve("partition"))
              ? List.of(node.resolve(".."))
              : entriesOf(node.resolve("slaves"));
      return new BlockDevice(name, node.toString(), describeAll(beneath), null);
    }
    byte[] line = Files.readAllBytes(loop.resolve("backing_file"));
    Location file = Location.parse(Arrays.copyOf(line, Math.max(0, line.length - 1)));
    BlockDevice whole = new BlockDevice(name, file.name(), List.of(), file);
    String range =
        Files.readAllLines(loop.resolve("offset"))
            + ""
            + Files.readAllLines(loop.resolve("sizelimit"));
    return range.equals("[0][0]")
        ? whole
        : new BlockDevice(name, file.name() + range, List.of(whole), null);
  }

  private static List<BlockDevice> describeAll(List<Path> links) throws IOException {
    List<BlockDevice> devices = new ArrayList<>();
    for (Path link : links) {
      devices.add(describe("/dev/" + link.toRealPath().getFileName(), link));
    }
    return devices;
  }

  /**
   * The device that a file system was mounted from. A Btrfs on several stands for one that is built
   * on them all.
   */
  static BlockDevice describeMounted(Location source, String type) throws IOException {
    Path node = nodeOf(source);
    for (Path fileSystem : type.equals("btrfs") ? entriesOf(BTRFS) : List.<Path>of()) {
      Path members = fileSystem.resolve("devices");
      if (Files.exists(members.resolve(PathNames.lastName(node)))) {
        return new BlockDevice(
            source.name(), fileSystem.toString(), describeAll(entriesOf(members)), null);
      }
    }
    return describe(source.name(), node);
  }

  private static Path nodeOf(Location device) throws IOException {
    return BY_NAME.resolve(PathNames.lastName(LocalStorage.pathOf(device).toRealPath()));
  }

  /**
   * The whole disks at the bottom of the device with this number, or else of the one at {@code
   * source}.
   */
  static String disksUnder(long number, @Nullable Location source) throws IOException {
    Path node = BY_NUMBER.resolve(Mount.majorMinor(number));
    if (!Files.exists(node) && source != null && source.name().startsWith("/dev/")) {
      // Btrfs and FUSE give their files a number that belongs to no disk.
      node = nodeOf(source);
    }
    return describe("", node)
        .layers()
        .filter(layer -> layer.beneath().isEmpty())
        .map(BlockDevice::node)
        .sorted()
        .distinct()
        .toList()
        .toString();
  }

  private static List<Path> entriesOf(Path folder) throws IOException {
    return Files.isDirectory(folder) ? MoreFiles.listFiles(folder) : List.of();
  }
}
