package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.index.DamagedFileException;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import java.io.IOException;
import java.nio.file.Path;

/** Refuses entries that no scan could have made. A checksum vouches only for what was written. */
final class CheckedCursor extends EntryCursor {
  private final EntryCursor source;
  private final Path path;
  private final TotalsCheck.Sheet sheet;
  private final int shard;
  private final int blockSize;
  private final int tagLimit;
  private final int leastSize;
  private boolean first = true;

  CheckedCursor(
      EntryCursor source,
      Path path,
      ScanSummary summary,
      TotalsCheck.Sheet sheet,
      int stream,
      int shard) {
    super(source.sizes.length);
    ScanPlan plan = summary.plan();
    this.source = source;
    this.path = path;
    this.sheet = sheet;
    this.shard = shard;
    this.blockSize = plan.cutOf(stream).blockSize();
    this.tagLimit =
        stream >= plan.cuts().size()
            ? Long.SIZE + 1
            : plan.volumes() ? ScanPlan.tag(summary.volumeCount(), false) : 1;
    this.leastSize = plan.sampling().isExact() ? 1 : 0;
  }

  @Override
  public boolean next() throws IOException {
    if (!source.next()) {
      sheet.finish();
      return false;
    }
    boolean sound = (first || followsLast()) && EntryShape.shardOf(source.high) == shard;
    first = false;
    takeEntry(source);
    sound &= count > 0 && count <= Long.MAX_VALUE / Math.max(1, length);
    sound &= length > 0 && length <= blockSize && tag >= 0 && tag < tagLimit;
    for (int codec = 0; codec < sizes.length; codec++) {
      sizes[codec] = source.sizes[codec];
      sound &=
          sizes[codec] < 2 * blockSize
              && (sizes[codec] >= leastSize || (sizes[codec] == 0 && Tally.of(high, low) != null));
    }
    if (!sound) {
      throw new DamagedFileException(path.toString(), "it holds an impossible entry");
    }
    sheet.add(this);
    return true;
  }

  private boolean followsLast() {
    if (source.high != high) {
      return source.high > high;
    }
    return source.low == low ? source.tag > tag : Integer.compareUnsigned(source.low, low) > 0;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
