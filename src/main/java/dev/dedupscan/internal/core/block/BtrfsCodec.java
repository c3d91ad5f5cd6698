package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;
import java.util.List;
import java.util.zip.Deflater;

/**
 * The space that Btrfs gives one work unit, the 512 KiB that the kernel compresses in one go under
 * {@code compress-force}. This is a codec because an extent's fate depends on the extents before
 * it, which no fold can see. For a file of at most one sector the result is its unrounded stored
 * length, so that the target can decide whether it goes inline.
 */
record BtrfsCodec(String name, Codec library, int minLevel, int maxLevel, int flushEvery)
    implements Codec {
  static final int SECTOR = 4 * Sizes.KIB;
  static final int EXTENT = 128 * Sizes.KIB;

  /** The kernel flushes zlib after each folio, which is one page or a whole extent. */
  static final List<Codec> ALL =
      List.of(
          new BtrfsCodec("btrfs-zstd", BuiltInCodec.ZSTD, -15, 15, EXTENT),
          new BtrfsCodec("btrfs-zlib", BuiltInCodec.DEFLATE, 1, 9, EXTENT),
          new BtrfsCodec("btrfs-paged-zlib", BuiltInCodec.DEFLATE, 1, 9, SECTOR));

  @Override
  public String version() {
    return library.version();
  }

  @Override
  public int defaultLevel() {
    return 3;
  }

  @Override
  public long sizerBytes(int level, int blockSize) {
    return library.sizerBytes(level, EXTENT) + EXTENT;
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    boolean zstd = library.name().equals("zstd");
    return new ExtentSizer(
        zstd ? library.newSizer(level, EXTENT) : new FlushedZlib(level, flushEvery));
  }

  private record ExtentSizer(BlockSizer extents) implements BlockSizer {
    @Override
    public int compressedSize(byte[] data, int offset, int length) {

      if (length <= SECTOR) {
        return Math.min(length, extents.compressedSize(data, offset, length));
      }
      int allocated = 0;
      int done = 0;
      while (length - done > SECTOR) {
        int extent = Math.min(EXTENT, length - done);
        int stored = sectors(extents.compressedSize(data, offset + done, extent));
        if (stored >= sectors(extent)) {
          break; // One failure leaves the rest of the work unit uncompressed.
        }
        allocated += stored;
        done += extent;
      }
      return allocated + sectors(length - done);
    }

    private static int sectors(int bytes) {
      return (int) Sizes.roundUp(bytes, SECTOR);
    }

    @Override
    public void close() {
      extents.close();
    }
  }

  /** Like the kernel, it gives up on an extent that has grown at a flush past its second sector. */
  private static final class FlushedZlib implements BlockSizer {
    private final Deflater deflater;
    private final int flushEvery;
    private final byte[] drain = new byte[EXTENT + SECTOR];

    FlushedZlib(int level, int flushEvery) {
      this.deflater = new Deflater(level);
      this.flushEvery = flushEvery;
    }

    @Override
    public int compressedSize(byte[] data, int offset, int length) {
      deflater.reset();
      int size = 0;
      for (int done = 0; done < length; ) {
        int step = Math.min(flushEvery, length - done);
        deflater.setInput(data, offset + done, step);
        size += deflater.deflate(drain, 0, drain.length, Deflater.SYNC_FLUSH);
        done += step;
        if (done > 2 * SECTOR && size > done) {
          return length;
        }
      }
      deflater.finish();
      return size + deflater.deflate(drain);
    }

    @Override
    public void close() {
      deflater.end();
    }
  }
}
