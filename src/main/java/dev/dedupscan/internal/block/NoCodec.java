package dev.dedupscan.internal.block;

import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;

/** Stores a block as it is, for scans that ask about dedup alone. */
final class NoCodec implements Codec {
  @Override
  public String name() {
    return "none";
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public long sizerBytes(int level, int blockSize) {
    return 0;
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    return (data, offset, length) -> length;
  }
}
