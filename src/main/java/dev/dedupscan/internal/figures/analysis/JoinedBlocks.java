package dev.dedupscan.internal.figures.analysis;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.model.BlockReader;
import java.io.IOException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Steps through the distinct blocks of one shard of two scans, with their references in each. */
final class JoinedBlocks {
  /** The current block. Its references are those of both scans together. */
  final Block block;

  long high;
  long olderReferences;
  long newerReferences;

  /** The paired volumes that have the block in either scan. */
  final int[] volumes;

  int volumeCount;

  /** By the number of the pair. */
  final long[] olderByVolume;

  final long[] newerByVolume;

  private final VolumePairs pairs;
  private final Consumer<Block> olderGroups;
  private final Consumer<Block> newerGroups;
  private @Nullable BlockReader older;
  private @Nullable BlockReader newer;

  JoinedBlocks(VolumePairs pairs) {
    this.pairs = pairs;
    olderGroups = pairs.olderGroups.newJoiner();
    newerGroups = pairs.newerGroups.newJoiner();
    block = new Block(EntryShape.MAX_CODECS);
    volumes = new int[pairs.names.size()];
    olderByVolume = new long[volumes.length];
    newerByVolume = new long[volumes.length];
  }

  void start(BlockReader olderShard, BlockReader newerShard) throws IOException {
    older = advance(olderShard);
    newer = advance(newerShard);
  }

  /** Null at its end. Tallies are passed over. */
  private static @Nullable BlockReader advance(BlockReader reader) throws IOException {
    while (reader.next()) {
      if (reader.tally() == null) {
        return reader;
      }
    }
    return null;
  }

  boolean next() throws IOException {
    for (; volumeCount > 0; volumeCount--) {
      olderByVolume[volumes[volumeCount - 1]] = 0;
      newerByVolume[volumes[volumeCount - 1]] = 0;
    }
    int order = older == null ? 1 : newer == null ? -1 : compare(older, newer);
    olderReferences = 0;
    newerReferences = 0;
    if (order >= 0 && newer != null) {
      newerGroups.accept(newer.block);
      newerReferences = take(newer, pairs.ofNewer, newerByVolume);
      newer = advance(newer);
    }
    if (order <= 0 && older != null) {
      olderGroups.accept(older.block);
      olderReferences = take(older, pairs.ofOlder, olderByVolume);
      older = advance(older);
    }
    block.references = olderReferences + newerReferences;
    return block.references > 0;
  }

  /** Both are in one shard, so the first bits of their fingerprints agree. */
  private static int compare(BlockReader one, BlockReader other) {
    return one.high == other.high
        ? Integer.compareUnsigned(one.low, other.low)
        : Long.compare(one.high, other.high);
  }

  private long take(BlockReader reader, int[] pairOf, long[] byVolume) {
    Block own = reader.block;
    high = reader.high;
    block.kind = own.kind;
    block.length = own.length;
    block.remainder = own.remainder;
    System.arraycopy(own.sizes, 0, block.sizes, 0, own.sizes.length);
    for (int i = 0; i < own.volumeCount && volumes.length > 0; i++) {
      int pair = pairOf[own.volumes[i]];
      if (pair != VolumePairs.UNPAIRED) {
        if (olderByVolume[pair] + newerByVolume[pair] == 0) {
          volumes[volumeCount++] = pair;
        }
        byVolume[pair] = own.volumeReferences[i];
      }
    }
    return own.references;
  }
}
