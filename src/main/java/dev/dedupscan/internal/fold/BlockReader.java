package dev.dedupscan.internal.fold;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads a shard's entries as distinct blocks, gathering the entries that share a fingerprint. */
public final class BlockReader implements Block {
  private final EntryCursor entries;
  private final boolean byVolume;
  private final int[] sizes;
  private int[] volumes = new int[4];
  private long[] volumeReferences = new long[4];
  private int volumeCount;
  private long high;
  private int low;
  private int length;
  private long references;
  private boolean more;

  /**
   * Reads {@code entries}, whose tags are volumes if {@code byVolume} and are otherwise ignored.
   */
  public BlockReader(EntryCursor entries, boolean byVolume) throws IOException {
    this.entries = entries;
    this.byVolume = byVolume;
    this.sizes = new int[entries.sizes.length];
    this.more = entries.next();
  }

  /** Moves to the next block or tally, or returns false at the end. */
  public boolean next() throws IOException {
    references = 0;
    // A block that only repeats reach was lost, or not yet read, in the volume that counts it.
    while (references == 0 && more) {
      gather();
    }
    return references > 0;
  }

  private void gather() throws IOException {
    high = entries.high;
    low = entries.low;
    length = entries.length;
    volumeCount = 0;
    Arrays.fill(sizes, NOT_SIZED);
    do {
      EntryCursor.keepSmaller(sizes, entries.sizes);
      references += byVolume && ScanPlan.isRepeat(entries.tag) ? 0 : entries.count;
      if (byVolume) {
        addToVolume(ScanPlan.volumeOf(entries.tag), entries.count);
      }
      more = entries.next();
    } while (more && entries.high == high && entries.low == low);
  }

  private void addToVolume(int volume, long count) {
    if (volumeCount > 0 && volumes[volumeCount - 1] == volume) {
      volumeReferences[volumeCount - 1] += count;
      return;
    }
    if (volumeCount == volumes.length) {
      volumes = Arrays.copyOf(volumes, 2 * volumeCount);
      volumeReferences = Arrays.copyOf(volumeReferences, 2 * volumeCount);
    }
    volumes[volumeCount] = volume;
    volumeReferences[volumeCount++] = count;
  }

  /** If this is a tally and not a block, which one. Its amount is in the references. */
  public @Nullable Tally tally() {
    return Tally.of(high, low);
  }

  public long high() {
    return high;
  }

  public int low() {
    return low;
  }

  @Override
  public BlockKind kind() {
    return BlockKind.of(high, low);
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public long references() {
    return references;
  }

  @Override
  public int size(int codec) {
    return sizes[codec];
  }

  @Override
  public int volumeCount() {
    return volumeCount;
  }

  @Override
  public int volume(int i) {
    return volumes[i];
  }

  @Override
  public long volumeReferences(int i) {
    return volumeReferences[i];
  }

  /**
   * The same blocks with their sizes in another order: codec {@code i} is in {@code columns[i]}.
   */
  Block withCodecs(int[] columns) {
    return new Block() {
      @Override
      public BlockKind kind() {
        return BlockReader.this.kind();
      }

      @Override
      public int length() {
        return length;
      }

      @Override
      public long references() {
        return references;
      }

      @Override
      public int size(int codec) {
        return sizes[columns[codec]];
      }

      @Override
      public int volumeCount() {
        return volumeCount;
      }

      @Override
      public int volume(int i) {
        return volumes[i];
      }

      @Override
      public long volumeReferences(int i) {
        return volumeReferences[i];
      }
    };
  }
}
