package dev.dedupscan.report;

import org.jspecify.annotations.Nullable;

/**
 * How fast one core compressed the scanned data. Later releases may add methods, so do not
 * implement it.
 */
public interface CodecSpeed {
  /**
   * The target, as typed, whose codec it is. Null for a codec of {@link BlockSizeResult#codecs}.
   */
  @Nullable String target();

  /** The size of the blocks that it was given. */
  int blockSize();

  /** Its name: as typed, or a target's {@code compression} parameter. */
  String codec();

  /** Uncompressed bytes for each second on a core. */
  long bytesPerSecond();
}
