package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.index.EntryCursor;
import java.io.IOException;

/** Gives one saved scan's entries the codec order and volume numbers of the merged scan. */
final class AlignedCursor extends EntryCursor.Filter {

  private final int[] columns;
  private final int firstVolume;

  AlignedCursor(EntryCursor source, Cut own, Cut merged, int firstVolume) {
    super(source);

    this.firstVolume = firstVolume;
    this.columns = own.columnsOf(merged);
  }

  @Override
  public boolean next() throws IOException {
    if (!source.next()) {
      return false;
    }
    takeEntry(source);
    volume += firstVolume;
    for (int codec = 0; codec < columns.length; codec++) {
      sizes[codec] = source.sizes[columns[codec]];
    }
    return true;
  }
}
