package dev.dedupscan.internal.block;

import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;
import java.util.List;
import java.util.zip.Deflater;

/**
 * The space that Btrfs gives one work chunk under {@code compress-force}, for chunks cut by {@link
 * Tail#BTRFS}. This is a codec because a piece's fate depends on the pieces before it, which no
 * fold can see. For a file of at most one sector the result is its unrounded stored length, so that
 * the target can decide whether it goes inline.
 */
final class BtrfsCodec implements Codec {
  static final int SECTOR = 4 * Sizes.KIB;
  static final int PIECE = 128 * Sizes.KIB;

  private final String name;
  private final boolean zstd;
  private final Codec library;
  private final int flushEvery;

  private BtrfsCodec(String name, boolean zstd, int flushEvery) {
    this.name = name;
    this.zstd = zstd;
    this.library = zstd ? new ZstdCodec() : new DeflateCodec();
    this.flushEvery = flushEvery;
  }

  /** The kernel flushes zlib after each folio of input, which is a page or, if large, the piece. */
  static List<Codec> all() {
    return List.of(
        new BtrfsCodec("btrfs-zstd", true, PIECE),
        new BtrfsCodec("btrfs-zlib", false, PIECE),
        new BtrfsCodec("btrfs-paged-zlib", false, SECTOR));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public String version() {
    return library.version();
  }

  @Override
  public int minLevel() {
    return zstd ? -15 : 1;
  }

  @Override
  public int maxLevel() {
    return zstd ? 15 : 9;
  }

  @Override
  public int defaultLevel() {
    return 3;
  }

  @Override
  public long sizerBytes(int level, int blockSize) {
    return library.sizerBytes(level, PIECE) + PIECE;
  }

  @Override
  public BlockSizer newSizer(int level, int blockSize) {
    return new ChunkSizer(
        zstd ? library.newSizer(level, PIECE) : new FlushedZlib(level, flushEvery));
  }

  private record ChunkSizer(BlockSizer pieces) implements BlockSizer {
    @Override
    public int compressedSize(byte[] data, int offset, int length) {

      if (length <= SECTOR) {
        return Math.min(length, pieces.compressedSize(data, offset, length));
      }
      int allocated = 0;
      int done = 0;
      while (length - done > SECTOR) {
        int piece = Math.min(PIECE, length - done);
        int stored = sectors(pieces.compressedSize(data, offset + done, piece));
        if (stored >= sectors(piece)) {
          break; // One failure leaves the rest of the chunk raw.
        }
        allocated += stored;
        done += piece;
      }
      return allocated + sectors(length - done);
    }

    private static int sectors(int bytes) {
      return (int) Sizes.roundUp(bytes, SECTOR);
    }

    @Override
    public void close() {
      pieces.close();
    }
  }

  /** Like the kernel, it gives up on a piece that has grown at a flush past its second sector. */
  private static final class FlushedZlib implements BlockSizer {
    private final Deflater deflater;
    private final int flushEvery;
    private final byte[] drain = new byte[PIECE + SECTOR];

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
