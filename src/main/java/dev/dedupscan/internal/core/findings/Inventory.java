package dev.dedupscan.internal.core.findings;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a file system would have to keep track of: files and directories, by size.
 *
 * @param listings the directories, by the sum of {@link #entryBytes}
 */
public record Inventory(List<SizeClass> files, List<SizeClass> listings) implements Serializable {
  private static final int BYTES_BESIDE_NAME = 6;

  /** So many things of more than half of 2 to the power of {@code bits} bytes, and up to that. */
  public record SizeClass(int bits, long count, long bytes) implements Serializable {
    public double meanBytes() {
      return (double) bytes / count;
    }
  }

  /** About what a name of this length adds to a compressed directory. */
  public static int entryBytes(int nameLength) {
    return nameLength + BYTES_BESIDE_NAME;
  }

  /** It is less than the files of a scan whose saved parts lack an inventory. */
  public long fileCount() {
    return files.stream().mapToLong(SizeClass::count).sum();
  }

  public long directoryCount() {
    return listings.stream().mapToLong(SizeClass::count).sum();
  }

  /** Adds sizes up by class. Not thread-safe. */
  static final class Histogram implements Serializable {
    private final long[] counts = new long[Long.SIZE];
    private final long[] bytes = new long[Long.SIZE];

    void add(long size) {
      int bits = size <= 1 ? 0 : Long.SIZE - Long.numberOfLeadingZeros(size - 1);
      counts[bits]++;
      bytes[bits] += size;
    }

    /** The sign is -1 to take them out. */
    void add(List<SizeClass> classes, int sign) {
      for (SizeClass size : classes) {
        counts[size.bits] += sign * size.count;
        bytes[size.bits] += sign * size.bytes;
      }
    }

    /** In rising order, without the empty ones. */
    List<SizeClass> classes() {
      return IntStream.range(0, Long.SIZE)
          .filter(bits -> counts[bits] != 0)
          .mapToObj(bits -> new SizeClass(bits, counts[bits], bytes[bits]))
          .toList();
    }
  }
}
