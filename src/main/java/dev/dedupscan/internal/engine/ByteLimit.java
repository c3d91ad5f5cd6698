package dev.dedupscan.internal.engine;

/** Holds all of a scan's inputs together to 4 EiB, so that no sum overflows. Thread-safe. */
final class ByteLimit {
  private long left = 1L << 62;

  /** Counts these bytes if they fit, and says whether they did. */
  synchronized boolean admit(long bytes) {
    boolean fits = bytes >= 0 && bytes <= left;
    left -= fits ? bytes : 0;
    return fits;
  }
}
