package dev.dedupscan.spi;

/** Measures blocks under one codec and level. One thread uses it at a time. */
@FunctionalInterface
public interface BlockSizer extends AutoCloseable {
  /**
   * Returns the length of the codec's output for one block: at least 1, and possibly more than
   * {@code length}. It must depend on the block's bytes alone, and leave them unchanged. A length
   * beyond twice the block size is recorded as just under that.
   */
  int compressedSize(byte[] data, int offset, int length);

  /** Frees native memory, if the sizer holds any. */
  @Override
  default void close() {}
}
