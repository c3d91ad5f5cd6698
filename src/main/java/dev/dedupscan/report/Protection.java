package dev.dedupscan.report;

/**
 * How data is kept safe from the loss of disks.
 *
 * @param name such as {@code mirror}, {@code raidz2} or {@code 8+2}
 * @param factor raw capacity over usable capacity
 */
public record Protection(String name, double factor) {
  /** Protection by whole copies, where 1 is none. */
  public static Protection ofCopies(int copies) {
    return new Protection(copies == 1 ? "none" : copies == 2 ? "mirror" : copies + "-way", copies);
  }
}
