package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.BlockList;
import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.spi.BlockSizer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Enters one cut's blocks in the index, for one worker. A block is compressed only when the index
 * does not hold it, and outside any lock. A race or a spill may compress it twice, but no entry is
 * ever half made.
 */
final class BlockIndexer implements AutoCloseable {
  private final SpillingIndex index;
  private final int stream;
  private final int positionStream;
  private final int positionLevel;
  private final long indexEnd;
  private final long compressEnd;
  private final List<BlockSizer> sizers = new ArrayList<>();
  private final int[] sizes;
  private final int[] notSized;
  private byte[] zeros = new byte[0];

  BlockIndexer(ScanPlan plan, int cut, SpillingIndex index) throws IOException {
    this.index = index;
    this.stream = cut;
    this.positionStream = plan.positionStream(cut);
    this.positionLevel =
        plan.sampling().isExact() ? Integer.MAX_VALUE : plan.sampling().positionLevel();
    this.indexEnd = Sampling.sliceEnd(plan.sampling().index());
    this.compressEnd = Sampling.sliceEnd(plan.sampling().compress());
    for (String codec : plan.cutOf(cut).codecs()) {
      sizers.add(Codecs.load(codec, plan.cutOf(cut).blockSize()));
    }
    this.sizes = new int[sizers.size()];
    this.notSized = new int[sizers.size()];
  }

  /** Enters block {@code i} of a hashed list, whose position has drawn {@code level}. */
  void addData(byte[] data, BlockList blocks, int i, int tag, int level) throws IOException {
    long high = blocks.highs[i] == BlockKind.EMPTY_HIGH ? 1 : blocks.highs[i];
    int low = blocks.lows[i];
    int length = blocks.lengths[i];
    long slicePoint = Integer.toUnsignedLong(low);
    if (slicePoint < indexEnd && !index.countIfResident(stream, high, low, tag, 1)) {
      int[] found = slicePoint < compressEnd ? measure(data, blocks.offsets[i], length) : notSized;
      index.add(stream, high, low, tag, 1, length, found);
    }
    if (level >= positionLevel && !index.countIfResident(positionStream, high, low, level, 1)) {
      index.add(
          positionStream, high, low, level, 1, length, measure(data, blocks.offsets[i], length));
    }
  }

  void addEmpty(BlockKind kind, int length, int tag, long count) throws IOException {
    int low = kind.emptyLow(length);
    if (count > 0 && !index.countIfResident(stream, BlockKind.EMPTY_HIGH, low, tag, count)) {
      if (zeros.length < length) {
        zeros = new byte[length];
      }
      index.add(stream, BlockKind.EMPTY_HIGH, low, tag, count, length, measure(zeros, 0, length));
    }
  }

  void addTally(Tally tally, int tag, long amount) throws IOException {
    if (amount > 0) {
      index.add(stream, BlockKind.EMPTY_HIGH, tally.low(), tag, amount, 1, notSized);
    }
  }

  private int[] measure(byte[] data, int offset, int length) {
    for (int codec = 0; codec < sizes.length; codec++) {
      sizes[codec] = Math.max(1, sizers.get(codec).compressedSize(data, offset, length));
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
