package dev.dedupscan.internal.block;

import dev.dedupscan.spi.BlockSizer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Sizes blocks under all the codecs of one cut. Not thread-safe. */
public final class CutSizer implements AutoCloseable {
  public final CodecClock clock;

  private final Tail tail;
  private final BlockSizer[] sizers;

  /** A copy of the block, for the sizers that take an array. */
  private byte[] copy = new byte[0];

  public CutSizer(Cut cut) throws IOException {
    tail = cut.tail();
    clock = new CodecClock(cut.codecs().size());
    sizers = new BlockSizer[cut.codecs().size()];
    for (int codec = 0; codec < sizers.length; codec++) {
      sizers[codec] = Codecs.load(cut.codecs().get(codec), cut.blockSize());
    }
  }

  /** Fills in and returns {@code sizes}, for a block that has been padded by the tail rule. */
  public int[] measure(ByteBuffer data, int offset, int paddedLength, int[] sizes) {
    return measure(data, offset, paddedLength, sizes, false);
  }

  /** The same for a block of real data, which the {@link #clock} may time. */
  public int[] measureData(ByteBuffer data, int offset, int paddedLength, int[] sizes) {
    return measure(data, offset, paddedLength, sizes, true);
  }

  private int[] measure(
      ByteBuffer data, int offset, int paddedLength, int[] sizes, boolean mayTime) {
    int length = tail.compressedLength(paddedLength);
    if (length == 0 || tail.isRemainder(length)) {
      Arrays.fill(sizes, length == 0 ? 1 : BtrfsCodec.SECTOR);
      return sizes;
    }
    boolean timed = mayTime && clock.takes(length);
    boolean copied = false;
    for (int codec = 0; codec < sizers.length; codec++) {
      if (!copied && !(sizers[codec] instanceof Lz4Sizer)) {
        copy = copy.length < length ? new byte[length] : copy;
        data.get(offset, copy, 0, length);
        copied = true;
      }
      if (timed) {
        clock.start();
      }
      sizes[codec] =
          sizers[codec] instanceof Lz4Sizer lz4
              ? lz4.compressedSize(data, offset, length)
              : Math.max(1, sizers[codec].compressedSize(copy, 0, length));
      if (timed) {
        clock.stop(codec);
      }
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
