package dev.dedupscan.internal.spark;

import java.util.Comparator;

/**
 * The blocks of a file that start in one range.
 *
 * @param identity that of the file
 * @param volume its number, or 0 in a scan without volumes
 */
record FileRange(ListedPath file, String identity, int volume, long from, long to) {
  /** Puts all the ways to one range side by side, starting with that of the first argument. */
  static final Comparator<FileRange> ORDER =
      Comparator.comparing(FileRange::identity)
          .thenComparingLong(FileRange::from)
          .thenComparingInt(FileRange::volume)
          .thenComparingInt(range -> range.file.root())
          .thenComparing(range -> range.file.below());

  boolean sameRange(FileRange other) {
    return from == other.from && identity.equals(other.identity);
  }
}
