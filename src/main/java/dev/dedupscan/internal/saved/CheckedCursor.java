package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.Tags;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;

/**
 * Refuses entries that no scan could have made. A checksum shows only that the bytes are intact.
 */
final class CheckedCursor extends EntryCursor.Filter {
  private final SavedScanFile file;
  private final ScanPlan.EntryStream stream;
  private final int shard;
  private final int volumes;
  private final int leastSize;
  private final long[] sums = TotalsCheck.newSums();
  private boolean first = true;

  CheckedCursor(EntryCursor source, SavedScanFile file, ScanPlan.EntryStream stream, int shard) {
    super(source);
    this.file = file;
    this.stream = stream;
    this.shard = shard;
    volumes = file.summary().volumeCount();
    leastSize = file.plan().sampling().isExact() ? 1 : 0;
  }

  @Override
  public boolean next() throws IOException {
    if (!source.next()) {
      if (!stream.holdsPositions()) {
        file.totals().endShard(stream.cutNumber(), shard, sums);
      }
      return false;
    }
    boolean sound = (first || compareKeys(source) < 0) && EntryShape.shardOf(source.high) == shard;
    first = false;
    takeEntryAndSizes(source);
    int blockSize = stream.cut().blockSize();
    sound &= count > 0 && count <= Long.MAX_VALUE / Math.max(1, length);
    sound &= length > 0 && length <= blockSize && level >= 0 && level <= Long.SIZE;
    sound &=
        stream.shape().tags() == Tags.VOLUMES
            ? volume >= 0 && volume < volumes
            : volume == 0 && !alias;
    for (int size : sizes) {
      sound &=
          size < 2 * blockSize && (size >= leastSize || (size == 0 && Tally.of(high, low) != null));
    }
    if (!sound) {
      throw new DamagedFileException(file.path().toString(), "it holds an impossible entry");
    }
    if (!stream.holdsPositions() && !alias) {
      file.totals().add(sums, this);
    }
    return true;
  }
}
