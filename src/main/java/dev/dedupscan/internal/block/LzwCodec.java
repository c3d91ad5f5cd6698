package dev.dedupscan.internal.block;

import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;

/** LZW with codes of up to 12 bits, and a fresh dictionary for each block. */
final class LzwCodec implements Codec {
  @Override
  public String name() {
    return "lzw";
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public long sizerBytes(int level, int blockSize) {
    return LzwEncoder.TABLE_BYTES + (long) LzwEncoder.maxLength(blockSize);
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    LzwEncoder encoder = new LzwEncoder();
    byte[] out = new byte[LzwEncoder.maxLength(blockSize)];
    return (data, offset, length) -> encoder.encode(data, offset, length, out);
  }
}
