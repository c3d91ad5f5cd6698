package dev.dedupscan.spi;

/**
 * A compression method whose output size dedupscan measures.
 *
 * <p>To add one, list the implementing class in {@code META-INF/services/dev.dedupscan.spi.Codec}
 * and put it on the class path. Users then select it as {@code name} or {@code name:level}.
 * Implementations must be thread-safe; the sizers that they make need not be.
 */
public interface Codec {
  /** The name that users type: lower-case letters, digits and hyphens. */
  String name();

  /** The version of the encoder. Reports and saved scans record it, since sizes depend on it. */
  String version();

  /** The lowest level. A codec without levels leaves all three level methods alone. */
  default int minLevel() {
    return 0;
  }

  /** The highest level. */
  default int maxLevel() {
    return 0;
  }

  /** The level that the bare name selects. */
  default int defaultLevel() {
    return 0;
  }

  /** The most memory that one sizer holds, which a scan counts against its budget. */
  default long sizerBytes(int level, int blockSize) {
    return 2L * blockSize;
  }

  /** Makes a sizer for one worker thread, for blocks of at most {@code blockSize} bytes. */
  BlockSizer newSizer(int level, int blockSize);
}
