package dev.dedupscan.internal.store.saved;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.model.Recording;
import java.io.IOException;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/**
 * The entries of a scan without some of its volumes. A file that a remaining volume reaches stays
 * in the totals, also if it was counted in a volume that is left out.
 */
final class WithoutVolumes extends EntryCursor.Filter {
  private final Recording.EntryStream stream;
  private final BitSet without;
  private final Block own = new Block(0);
  private @Nullable BlockReader blocks;
  private int nextVolume;

  /** The references of the current block that are still to be given as part of the totals. */
  private long counted;

  /** The references of the last volume beyond those, which are given as an alias. */
  private long aliases;

  WithoutVolumes(EntryCursor source, Recording.EntryStream stream, BitSet without) {
    super(source);
    this.stream = stream;
    this.without = without;
  }

  @Override
  public boolean next() throws IOException {
    alias = aliases > 0;
    if (alias) {
      count = aliases;
      aliases = 0;
      return true;
    }
    do {
      if (nextVolume == own.volumeCount && !nextBlock()) {
        return false;
      }
      volume = own.volumes[nextVolume++];
    } while (without.get(volume));
    long references = own.volumeReferences[nextVolume - 1];
    alias = counted == 0;
    count = alias ? references : Math.min(references, counted);
    aliases = references - count;
    counted -= alias ? 0 : count;
    return true;
  }

  private boolean nextBlock() throws IOException {
    blocks = blocks == null ? new BlockReader(source, stream) : blocks;
    if (!blocks.next()) {
      return false;
    }
    Block block = blocks.block;
    own.copy(block, null);
    high = blocks.high;
    low = blocks.low;
    length = block.length;
    System.arraycopy(block.sizes, 0, sizes, 0, sizes.length);
    long remaining = 0;
    for (int at = 0; at < block.volumeCount; at++) {
      remaining += without.get(block.volumes[at]) ? 0 : block.volumeReferences[at];
    }
    // Aliases among the remaining volumes cannot be told from copies, but the totals never rise.
    counted = Math.min(block.references, remaining);
    nextVolume = 0;
    return true;
  }
}
