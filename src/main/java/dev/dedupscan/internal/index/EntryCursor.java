package dev.dedupscan.internal.index;

import java.io.Closeable;
import java.io.IOException;

/**
 * Steps through the entries of one shard in order of fingerprint, read as an unsigned number, and
 * then of tag. The fields describe the current entry. Not thread-safe.
 */
public abstract class EntryCursor implements Closeable {
  /** The fingerprint's first 64 bits. */
  public long high;

  /** The fingerprint's last 32 bits. */
  public int low;

  public int tag;
  public long count;
  public int length;

  /** The size under each codec, or 0 where the codec was not run. */
  public final int[] sizes;

  protected EntryCursor(int codecs) {
    sizes = new int[codecs];
  }

  /** Moves to the next entry, or returns false at the end. */
  public abstract boolean next() throws IOException;

  /** Keeps the smaller of each pair of sizes. They differ only between versions of a codec. */
  public static void keepSmaller(int[] sizes, int[] others) {
    for (int i = 0; i < sizes.length; i++) {
      if (sizes[i] == 0 || (others[i] != 0 && others[i] < sizes[i])) {
        sizes[i] = others[i];
      }
    }
  }

  /** Takes all of another cursor's entry but its sizes. */
  protected final void takeEntry(EntryCursor other) {
    high = other.high;
    low = other.low;
    tag = other.tag;
    count = other.count;
    length = other.length;
  }
}
