package dev.dedupscan.internal.image;

import dev.dedupscan.internal.util.Sizes;
import java.nio.file.Path;
import java.util.List;

/** Tells from size and name alone which files are worth a look inside. */
final class ImageCandidates {
  private static final List<String> CONTAINERS =
      List.of(".qcow2", ".vhdx", ".avhdx", ".vhd", ".avhd");
  private static final List<String> OTHER_DISKS =
      List.of(".vmdk", ".img", ".raw", ".qcow", ".qed", ".vdi");

  /** A qcow2 that was never written to is three clusters and the used part of its L1 table. */
  private static final long NEW_QCOW2 = 192 * Sizes.KIB;

  private ImageCandidates() {}

  /** Whether a file could be an image, an extent or a base. */
  static boolean couldBePart(Path path, long size) {
    return hasSizeOfPart(size) || (size > 0 && hasDiskName(path));
  }

  static boolean hasSizeOfPart(long size) {
    return size >= 16 * Sizes.MIB
        || (size >= 64 * Sizes.KIB && size % Layer.SECTOR == 0)
        || (size > NEW_QCOW2 && size <= 256 * Sizes.KIB && size % Long.BYTES == 0);
  }

  /** Whether a file could be a raw disk that is large enough for partitions. */
  static boolean hasSizeOfDisk(long size) {
    return size >= Sizes.MIB && size % Layer.SECTOR == 0;
  }

  static boolean hasDiskName(Path path) {
    String name = path.toString();
    return endsInAny(name, CONTAINERS) || endsInAny(name, OTHER_DISKS);
  }

  /** Whether the name promises a format that always has a signature. */
  static boolean hasContainerName(Path path) {
    return endsInAny(path.toString(), CONTAINERS);
  }

  private static boolean endsInAny(String name, List<String> endings) {
    for (int i = 0; i < endings.size(); i++) {
      String ending = endings.get(i);
      if (name.regionMatches(true, name.length() - ending.length(), ending, 0, ending.length())) {
        return true;
      }
    }
    return false;
  }
}
