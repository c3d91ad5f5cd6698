package dev.dedupscan.internal.figures.fold;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.WritePlace;
import dev.dedupscan.internal.core.index.EntryCursor;
import java.io.IOException;

/**
 * Reads a shard of the order sample beside the same shard of its cut's blocks, which know how often
 * each occurs in all.
 */
public final class OrderReader {
  /** The current block, with all its references if those are known. */
  public final Block block;

  public final WritePlace place = new WritePlace();

  private final EntryCursor entries;
  private boolean more;
  private long lastHigh = BlockKind.EMPTY_HIGH;

  /** Whether the next entry is the current block again, in the same stretch. */
  private boolean repeatsLast;

  public OrderReader(EntryCursor entries) throws IOException {
    this.entries = entries;
    block = new Block(entries.sizes.length);
    more = entries.next();
  }

  /**
   * Moves to the next entry unless that lies past a block of the shard, which has so many
   * references.
   */
  public boolean nextUpTo(long blockHigh, long references) throws IOException {
    if (!more || entries.high > blockHigh) {
      return false;
    }
    long high = entries.high;
    place.bits = entries.low;
    place.copies = entries.count;
    block.length = entries.length;
    if (high == blockHigh) {
      block.references = references;
    } else {
      // A sampled index lacks the block. Its first place is then taken to store it, and no other.
      block.references = high == lastHigh ? Long.MAX_VALUE : entries.count;
    }
    lastHigh = high;
    System.arraycopy(entries.sizes, 0, block.sizes, 0, block.sizes.length);
    more = entries.next();
    place.repeated = repeatsLast;
    repeatsLast = more && entries.high == high && WritePlace.inSameStretch(entries.low, place.bits);
    place.repeated |= repeatsLast;
    return true;
  }
}
