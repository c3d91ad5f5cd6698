package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;

/**
 * A codec that is given a block in equal sections, each by itself. Its name is like {@code 4x-lz4}.
 */
record SectionedCodec(int sections, Codec inner) implements Codec {
  @Override
  public String name() {
    return sections + "x-" + inner.name();
  }

  @Override
  public String version() {
    return inner.version();
  }

  @Override
  public int minLevel() {
    return inner.minLevel();
  }

  @Override
  public int maxLevel() {
    return inner.maxLevel();
  }

  @Override
  public int defaultLevel() {
    return inner.defaultLevel();
  }

  @Override
  public long sizerBytes(int level, int blockSize) {
    return inner.sizerBytes(level, blockSize);
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    int section = (int) Sizes.ceilDiv(blockSize, sections);
    return new Sizer(inner.newSizer(level, section), section);
  }

  private record Sizer(BlockSizer inner, int section) implements BlockSizer {
    @Override
    public int compressedSize(byte[] data, int offset, int length) {
      int size = 0;
      for (int done = 0; done < length; done += section) {
        int part = Math.min(section, length - done);
        size += Math.min(part, inner.compressedSize(data, offset + done, part));
      }
      return size;
    }

    @Override
    public void close() {
      inner.close();
    }
  }
}
