package dev.dedupscan.internal.block;

import dev.dedupscan.spi.BlockSizer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Sizes blocks under all the codecs of one cut. Not thread-safe. */
public final class CutSizer implements AutoCloseable {
  private final Tail tail;
  private final BlockSizer[] sizers;

  /** A copy of the block, for the sizers that take an array. */
  private byte[] copy = new byte[0];

  public CutSizer(Cut cut) throws IOException {
    tail = cut.tail();
    sizers = new BlockSizer[cut.codecs().size()];
    for (int codec = 0; codec < sizers.length; codec++) {
      sizers[codec] = Codecs.load(cut.codecs().get(codec), cut.blockSize());
    }
  }

  /** Fills in and returns {@code sizes}, for a block that has been padded by the tail rule. */
  public int[] measure(ByteBuffer data, int offset, int paddedLength, int[] sizes) {
    int length = tail.compressedLength(paddedLength);
    if (length == 0 || tail.isRemainder(length)) {
      Arrays.fill(sizes, length == 0 ? 1 : BtrfsCodec.SECTOR);
      return sizes;
    }
    boolean copied = false;
    for (int codec = 0; codec < sizers.length; codec++) {
      if (sizers[codec] instanceof Lz4Sizer lz4) {
        sizes[codec] = lz4.compressedSize(data, offset, length);
        continue;
      }
      if (!copied) {
        copy = copy.length < length ? new byte[length] : copy;
        data.get(offset, copy, 0, length);
        copied = true;
      }
      sizes[codec] = Math.max(1, sizers[codec].compressedSize(copy, 0, length));
    }
    return sizes;
  }

  @Override
  public void close() {
    for (BlockSizer sizer : sizers) {
      sizer.close();
    }
  }
}
