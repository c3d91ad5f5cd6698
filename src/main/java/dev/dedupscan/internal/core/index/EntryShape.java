package dev.dedupscan.internal.core.index;

import java.io.Serializable;

/**
 * What the entries of one stream hold besides fingerprint and count.
 *
 * @param blockSize the greatest length; 1 where lengths mean nothing
 * @param codecs how many sizes each entry has
 */
public record EntryShape(int blockSize, int codecs, Tags tags) implements Serializable {
  /** Fingerprints and counts alone. */
  public static final EntryShape BARE = new EntryShape(1, 0, Tags.NONE);

  /** A fingerprint's first 8 bits choose its shard, in memory and on disk. */
  public static final int SHARDS = 256;

  public static final int TAG_BITS = 31;
  public static final int MAX_CODECS = 32;

  public static int shardOf(long high) {
    return (int) (high >>> 56);
  }

  public boolean tagged() {
    return tags != Tags.NONE;
  }

  /** The native memory of one entry in a full leaf, with one tag's count if it is tagged. */
  public int slotBytes() {
    return Long.BYTES * new SlotLayout(this).words + (tagged() ? TagLists.RECORD_BYTES : 0);
  }

  /** The largest size that is recorded; a codec that more than doubles a block is cut off there. */
  public int maxSize() {
    return 2 * blockSize - 1;
  }
}
