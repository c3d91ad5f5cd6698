package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.BlockList;
import dev.dedupscan.internal.block.CutSizer;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.index.Tags;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;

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
  private final CutSizer sizer;
  private final int[] sizes;
  private final int[] notSized;
  private byte[] zeros = new byte[0];

  BlockIndexer(ScanPlan plan, int cut, SpillingIndex index) throws IOException {
    this.index = index;
    this.stream = plan.blockStream(cut).number();
    this.positionStream = plan.positionStream(cut).number();
    this.positionLevel =
        plan.sampling().isExact() ? Integer.MAX_VALUE : plan.sampling().positionLevel();
    this.indexEnd = Sampling.sampleEnd(plan.sampling().index());
    this.compressEnd = Sampling.sampleEnd(plan.sampling().compress());
    this.sizer = new CutSizer(plan.cuts().get(cut));
    this.sizes = new int[plan.cuts().get(cut).codecs().size()];
    this.notSized = new int[sizes.length];
  }

  /** Enters block {@code i} of a hashed list, whose position has drawn {@code level}. */
  void addData(byte[] data, BlockList blocks, int i, int volumeTag, int level) throws IOException {
    long high = blocks.highs[i] == BlockKind.EMPTY_HIGH ? 1 : blocks.highs[i];
    int low = blocks.lows[i];
    int length = blocks.lengths[i];
    long samplePoint = Integer.toUnsignedLong(low);
    if (samplePoint < indexEnd && !index.countIfResident(stream, high, low, volumeTag, 1)) {
      int[] found = samplePoint < compressEnd ? measure(data, blocks.offsets[i], length) : notSized;
      index.add(stream, high, low, volumeTag, 1, length, found);
    }
    int levelTag = Tags.ofLevel(level);
    if (level >= positionLevel && !index.countIfResident(positionStream, high, low, levelTag, 1)) {
      index.add(
          positionStream, high, low, levelTag, 1, length, measure(data, blocks.offsets[i], length));
    }
  }

  void addEmpty(BlockKind kind, int length, int volumeTag, long count) throws IOException {
    int low = kind.emptyLow(length);
    if (count > 0 && !index.countIfResident(stream, BlockKind.EMPTY_HIGH, low, volumeTag, count)) {
      if (zeros.length < length) {
        zeros = new byte[length];
      }
      index.add(
          stream, BlockKind.EMPTY_HIGH, low, volumeTag, count, length, measure(zeros, 0, length));
    }
  }

  void addTally(Tally tally, int volumeTag, long amount) throws IOException {
    if (amount > 0) {
      index.add(stream, BlockKind.EMPTY_HIGH, tally.low(), volumeTag, amount, 1, notSized);
    }
  }

  private int[] measure(byte[] data, int offset, int length) {
    return sizer.measure(data, offset, length, sizes);
  }

  @Override
  public void close() {
    sizer.close();
  }
}
