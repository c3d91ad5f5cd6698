package dev.dedupscan.internal.core.model;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.Tags;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads a shard's entries as distinct blocks, gathering the entries that share a fingerprint. */
public final class BlockReader {
  /** The current block. For a tally, its references hold the amount. */
  public final Block block;

  public long high;
  public int low;

  private final EntryCursor entries;
  private final Tail tail;
  private final boolean byVolume;
  private boolean more;

  public BlockReader(EntryCursor entries, Recording.EntryStream stream) throws IOException {
    this.entries = entries;
    tail = stream.cut().tail();
    byVolume = stream.shape().tags() == Tags.VOLUMES;
    block = new Block(entries.sizes.length);
    more = entries.next();
  }

  /** Reads one tally of a stream. They sort before every digest, so only its head is read. */
  public static long tally(EntrySource entries, Recording.EntryStream stream, Tally wanted)
      throws IOException {
    long amount = 0;
    try (EntryCursor head =
        entries.open(stream.number(), EntryShape.shardOf(BlockKind.EMPTY_HIGH))) {
      while (head.next() && head.high == BlockKind.EMPTY_HIGH) {
        amount += Tally.of(head.high, head.low) == wanted && !head.alias ? head.count : 0;
      }
    }
    return amount;
  }

  /** Moves to the next block or tally, or returns false at the end. */
  public boolean next() throws IOException {
    block.references = 0;
    // A block that only aliases refer to was unreadable, or not yet read, in the volume that counts
    // its file. It is passed over.
    while (block.references == 0 && more) {
      gather();
    }
    return block.references > 0;
  }

  private void gather() throws IOException {
    high = entries.high;
    low = entries.low;
    block.kind = BlockKind.of(high, low);
    block.length = entries.length;
    block.remainder = tail.isRemainder(entries.length);
    block.volumeCount = 0;
    Arrays.fill(block.sizes, Block.NOT_SIZED);
    do {
      EntryCursor.keepSmaller(block.sizes, entries.sizes);
      block.references += entries.alias ? 0 : entries.count;
      if (byVolume) {
        addToVolume(entries.volume, entries.count);
      }
      more = entries.next();
    } while (more && entries.high == high && entries.low == low);
  }

  private void addToVolume(int volume, long count) {
    int at = block.volumeCount;
    if (at > 0 && block.volumes[at - 1] == volume) {
      block.volumeReferences[at - 1] += count;
      return;
    }
    if (at == block.volumes.length) {
      block.volumes = Arrays.copyOf(block.volumes, 2 * at + 4);
      block.volumeReferences = Arrays.copyOf(block.volumeReferences, 2 * at + 4);
    }
    block.volumes[at] = volume;
    block.volumeReferences[at] = count;
    block.volumeCount++;
  }

  /** If the current entry is a tally and not a block, which one. */
  public @Nullable Tally tally() {
    return Tally.of(high, low);
  }
}
