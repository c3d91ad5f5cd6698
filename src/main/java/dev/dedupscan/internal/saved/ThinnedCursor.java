package dev.dedupscan.internal.saved;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.index.EntryCursor;
import dev.dedupscan.internal.model.Sampling;
import java.io.IOException;

/** Gives a scan's entries as a scan with coarser sampling would have recorded them. */
final class ThinnedCursor extends EntryCursor.Filter {

  private final boolean positions;
  private final long indexEnd;
  private final long compressEnd;
  private final int positionLevel;

  /**
   * Thins one stream.
   *
   * @param positions whether it is a sample of positions, and not an index
   */
  ThinnedCursor(EntryCursor source, boolean positions, Sampling coarser) {
    super(source);

    this.positions = positions;
    indexEnd = Sampling.sampleEnd(coarser.index());
    compressEnd = Sampling.sampleEnd(coarser.compress());
    positionLevel = coarser.positionLevel();
  }

  @Override
  public boolean next() throws IOException {
    while (source.next()) {
      // Empty blocks and tallies are in every slice.
      long samplePoint =
          positions || source.high == BlockKind.EMPTY_HIGH ? 0 : Integer.toUnsignedLong(source.low);
      if (positions ? source.level >= positionLevel : samplePoint < indexEnd) {
        takeEntry(source);
        for (int codec = 0; codec < sizes.length; codec++) {
          sizes[codec] = samplePoint < compressEnd ? source.sizes[codec] : Block.NOT_SIZED;
        }
        return true;
      }
    }
    return false;
  }
}
