package dev.dedupscan.report;

import org.jspecify.annotations.Nullable;

/**
 * How data is kept safe from the loss of disks.
 *
 * @param factor raw capacity over usable capacity
 */
record Protection(String name, double factor) {
  static Protection ofCopies(int copies) {
    return new Protection(copies == 1 ? "none" : copies == 2 ? "mirror" : copies + "-way", copies);
  }

  /** That of a ZFS mirror or RAID-Z, at its nominal rate. Null for any other target. */
  static @Nullable Protection ofLayout(TargetResult target) {
    String layout = target.parameters().getOrDefault("layout", "");
    if (!layout.matches("mirror|raidz\\d")) {
      return null;
    }
    int width = Integer.parseInt(target.parameters().getOrDefault("width", "2"));
    if (layout.equals("mirror")) {
      return ofCopies(width);
    }
    int parity = Integer.parseInt(layout.substring("raidz".length()));
    return new Protection(layout, (double) width / (width - parity));
  }
}
