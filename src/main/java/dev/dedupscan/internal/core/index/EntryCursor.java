package dev.dedupscan.internal.core.index;

import java.io.Closeable;
import java.io.IOException;

/**
 * Steps through the entries of one shard in order of fingerprint, read as an unsigned number, and
 * then of {@link Tags tag}. The fields describe the current entry. Not thread-safe.
 */
public abstract class EntryCursor implements Closeable {
  /** The fingerprint's first 64 bits. */
  public long high;

  /** The fingerprint's last 32 bits. */
  public int low;

  /**
   * The volume that made these references, or 0 in a scan without volumes. In a catalogue, each
   * file is one.
   */
  public int volume;

  /** Whether they come from a file that another volume has already brought into the totals. */
  public boolean alias;

  /** In a sample of positions, the level that these references drew. Otherwise 0. */
  public int level;

  public long count;
  public int length;

  /** The size under each codec, or 0 where the codec was not run. */
  public final int[] sizes;

  protected EntryCursor(int codecs) {
    sizes = new int[codecs];
  }

  /** Moves to the next entry, or returns false at the end. */
  public abstract boolean next() throws IOException;

  /** Reads all remaining entries, and returns how many there were. */
  public final long skipToEnd() throws IOException {
    long entries = 0;
    while (next()) {
      entries++;
    }
    return entries;
  }

  /** Keeps the smaller of each pair of sizes. They differ only between versions of a codec. */
  public static void keepSmaller(int[] sizes, int[] others) {
    for (int i = 0; i < sizes.length; i++) {
      if (sizes[i] == 0 || (others[i] != 0 && others[i] < sizes[i])) {
        sizes[i] = others[i];
      }
    }
  }

  /** Compares the current entries of two cursors on one shard by fingerprint, then by tag. */
  public final int compareKeys(EntryCursor other) {
    int order =
        high == other.high
            ? Integer.compareUnsigned(low, other.low)
            : Long.compare(high, other.high);
    return order != 0 ? order : Integer.compare(Tags.of(this), Tags.of(other));
  }

  /** Takes all of another cursor's entry but its sizes. */
  protected final void takeEntry(EntryCursor other) {
    high = other.high;
    low = other.low;
    volume = other.volume;
    alias = other.alias;
    level = other.level;
    count = other.count;
    length = other.length;
  }

  /** Takes all of another cursor's entry. */
  protected final void takeEntryAndSizes(EntryCursor other) {
    takeEntry(other);
    for (int codec = 0; codec < sizes.length; codec++) {
      sizes[codec] = other.sizes[codec];
    }
  }

  /** A cursor that changes or leaves out the entries of another, which it closes. */
  public abstract static class Filter extends EntryCursor {
    protected final EntryCursor source;

    protected Filter(EntryCursor source) {
      super(source.sizes.length);
      this.source = source;
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }
}
