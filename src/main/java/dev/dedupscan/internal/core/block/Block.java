package dev.dedupscan.internal.core.block;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One distinct block, as folds and storage models see it. Its owner reuses it for the next block.
 * Empty blocks come too, one for each kind and length.
 */
public final class Block implements Serializable {
  /** The size under a codec that was not run on this block, which happens only when sampling. */
  public static final int NOT_SIZED = 0;

  public BlockKind kind = BlockKind.DATA;

  /** Its length with any padding that the cut's tail rule added. */
  public int length;

  /** Whether it is what {@link Tail#BTRFS} calls a remainder. */
  public boolean remainder;

  /** How often it occurs, with each file counted once. At least 1. */
  public long references = 1;

  /** The true length of each codec's output, which may exceed {@link #length}. */
  public final int[] sizes;

  /** In how many volumes it occurs; 0 in a scan without volumes. */
  public int volumeCount;

  /** The numbers of those volumes, in rising order. */
  public int[] volumes = {};

  /**
   * How often it occurs in each of them. A file that several volumes reach counts in each, so these
   * may add up to more than {@link #references}.
   */
  public long[] volumeReferences = {};

  public Block(int codecs) {
    sizes = new int[codecs];
  }

  /** Storage keeps a block as it is rather than let a codec enlarge it. */
  public int storedSize(int codec) {
    return Math.min(sizes[codec], length);
  }

  /** Becomes a copy of another block, taking each codec's size from the given column if any. */
  public Block copy(Block other, int @Nullable [] columns) {
    kind = other.kind;
    length = other.length;
    remainder = other.remainder;
    references = other.references;
    volumeCount = other.volumeCount;
    volumes = other.volumes;
    volumeReferences = other.volumeReferences;
    for (int codec = 0; codec < sizes.length; codec++) {
      sizes[codec] = other.sizes[columns == null ? codec : columns[codec]];
    }
    return this;
  }
}
