package dev.dedupscan.internal.block;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.util.Versions;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;

/** A standard Zstandard frame with its content size and no checksum. */
final class ZstdCodec implements Codec {
  @Override
  public String name() {
    return "zstd";
  }

  @Override
  public String version() {
    return Versions.of("zstd");
  }

  /** Negative levels are the "fast" ones, which ZFS offers down to 1000. */
  @Override
  public int minLevel() {
    return -1000;
  }

  @Override
  public int maxLevel() {
    return 22;
  }

  @Override
  public int defaultLevel() {
    return 3;
  }

  /** Match tables grow with the window, a power of two, until the level caps them. */
  @Override
  public long sizerBytes(int level, int blockSize) {
    long window = Integer.highestOneBit(blockSize - 1) * 2L;
    long tables = level <= 4 ? Math.min(16 * window, 3L * Sizes.MIB) : 24 * window;
    return blockSize + tables + 256 * Sizes.KIB;
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    byte[] out = new byte[(int) Zstd.compressBound(blockSize)];
    ZstdCompressCtx context = new ZstdCompressCtx().setLevel(level).setChecksum(false);
    return new BlockSizer() {
      @Override
      public int compressedSize(byte[] data, int offset, int length) {
        return context.compressByteArray(out, 0, out.length, data, offset, length);
      }

      @Override
      public void close() {
        context.close();
      }
    };
  }
}
