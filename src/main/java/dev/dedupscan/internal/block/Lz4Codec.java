package dev.dedupscan.internal.block;

import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.Versions;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/** A bare LZ4 block, from the fast encoder or the high-compression one. */
final class Lz4Codec implements Codec {
  private static final int STATE_BYTES = 256 * Sizes.KIB;

  private final boolean high;

  Lz4Codec(boolean high) {
    this.high = high;
  }

  @Override
  public String name() {
    return high ? "lz4hc" : "lz4";
  }

  @Override
  public String version() {
    return Versions.of("lz4");
  }

  @Override
  public int minLevel() {
    return high ? 1 : 0;
  }

  @Override
  public int maxLevel() {
    return high ? 12 : 0;
  }

  @Override
  public int defaultLevel() {
    return high ? 9 : 0;
  }

  @Override
  public long sizerBytes(int level, int blockSize) {
    return blockSize + blockSize / 128L + (high ? STATE_BYTES : 0);
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    // Never the pure Java encoder: its sizes differ, and figures must not depend on the host.
    LZ4Factory factory = LZ4Factory.nativeInstance();
    LZ4Compressor lz4 = high ? factory.highCompressor(level) : factory.fastCompressor();
    byte[] out = new byte[lz4.maxCompressedLength(blockSize)];
    return (data, offset, length) -> lz4.compress(data, offset, length, out, 0, out.length);
  }
}
