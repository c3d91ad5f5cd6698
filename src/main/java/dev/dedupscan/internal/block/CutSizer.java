package dev.dedupscan.internal.block;

import dev.dedupscan.spi.BlockSizer;
import java.io.IOException;

/** Sizes blocks under all the codecs of one cut. Not thread-safe. */
public final class CutSizer implements AutoCloseable {
  private final Tail tail;
  private final BlockSizer[] sizers;

  public CutSizer(Cut cut) throws IOException {
    tail = cut.tail();
    sizers = new BlockSizer[cut.codecs().size()];
    for (int codec = 0; codec < sizers.length; codec++) {
      sizers[codec] = Codecs.load(cut.codecs().get(codec), cut.blockSize());
    }
  }

  /** Fills in and returns {@code sizes}, for a block that has been padded by the tail rule. */
  public int[] measure(byte[] data, int offset, int length, int[] sizes) {
    boolean remainder = tail.isRemainder(length);
    for (int codec = 0; codec < sizers.length; codec++) {
      sizes[codec] =
          remainder
              ? BtrfsCodec.SECTOR
              : Math.max(1, sizers[codec].compressedSize(data, offset, length));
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
