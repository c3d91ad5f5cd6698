package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.BlockList;
import dev.dedupscan.internal.core.util.SplitMix;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * Adds hashed blocks to the digests of their files. A digest is a sum over the non-zero blocks, so
 * they may come in any order. Each term mixes the block's offset, its fingerprint and a checksum,
 * which tells apart the known collisions of SHA-1.
 */
final class FileDigester {
  private final CRC32C crc = new CRC32C();
  private final Batch.Range[] ranges;
  private final long[] offsets;

  FileDigester(int mostBlocks) {
    ranges = new Batch.Range[mostBlocks];
    offsets = new long[mostBlocks];
  }

  /** Notes where a block of the batch's list lies. */
  void list(int block, Batch.Range range, long offset) {
    ranges[block] = range;
    offsets[block] = offset;
  }

  void addListed(ByteBuffer data, BlockList blocks) {
    for (int block = 0; block < blocks.count; block++) {
      add(ranges[block], offsets[block], data, blocks, block);
    }
  }

  void add(Batch.Range range, long offset, ByteBuffer data, BlockList blocks, int block) {
    crc.reset();
    crc.update(
        data.limit(blocks.offsets[block] + blocks.lengths[block]).position(blocks.offsets[block]));
    data.clear();
    long rest = (long) blocks.lows[block] << Integer.SIZE | crc.getValue();
    if (!range.alias) {
      range.digestHigh +=
          SplitMix.of(SplitMix.of(SplitMix.of(1, offset), blocks.highs[block]), rest);
      range.digestLow +=
          SplitMix.of(SplitMix.of(SplitMix.of(2, offset), rest), blocks.highs[block]);
    }
  }
}
