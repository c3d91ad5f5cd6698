package dev.dedupscan.internal.block;

import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;
import java.util.zip.Deflater;

/** A zlib stream: two bytes of header, deflate data and an Adler-32. */
final class DeflateCodec implements Codec {
  private static final int STATE_BYTES = 272 * Sizes.KIB;
  private static final int DRAIN_BYTES = 64 * Sizes.KIB;

  @Override
  public String name() {
    return "deflate";
  }

  /** The JDK does not tell which zlib it links. */
  @Override
  public String version() {
    return "zlib of JDK " + Runtime.version().feature();
  }

  @Override
  public int minLevel() {
    return 1;
  }

  @Override
  public int maxLevel() {
    return 9;
  }

  @Override
  public int defaultLevel() {
    return 6;
  }

  @Override
  public long sizerBytes(int level, int blockSize) {
    return STATE_BYTES + DRAIN_BYTES;
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    Deflater deflater = new Deflater(level);
    byte[] drain = new byte[DRAIN_BYTES];
    return new BlockSizer() {
      @Override
      public int compressedSize(byte[] data, int offset, int length) {
        deflater.reset();
        deflater.setInput(data, offset, length);
        deflater.finish();
        int size = 0;
        while (!deflater.finished()) {
          size += deflater.deflate(drain);
        }
        return size;
      }

      @Override
      public void close() {
        deflater.end();
      }
    };
  }
}
