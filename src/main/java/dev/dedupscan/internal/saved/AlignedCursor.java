package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;

/** Gives one saved scan's entries the codec order and volume numbers of the merged scan. */
final class AlignedCursor extends EntryCursor {
  private final EntryCursor source;
  private final int[] columns;
  private final int firstTag;

  AlignedCursor(EntryCursor source, Cut own, Cut merged, int firstVolume) {
    super(merged.codecs().size());
    this.source = source;
    this.firstTag = ScanPlan.tag(firstVolume, false);
    this.columns = new int[sizes.length];
    for (int codec = 0; codec < columns.length; codec++) {
      columns[codec] = own.codecs().indexOf(merged.codecs().get(codec));
    }
  }

  @Override
  public boolean next() throws IOException {
    if (!source.next()) {
      return false;
    }
    takeEntry(source);
    tag += firstTag;
    for (int codec = 0; codec < columns.length; codec++) {
      sizes[codec] = source.sizes[columns[codec]];
    }
    return true;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
