package dev.dedupscan.internal.figures.fold;

import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.model.Recording;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a scan keeps the blocks and sizes that a section needs.
 *
 * @param cut the place of the cut in the plan
 * @param columns for each codec that the section needs, its place among that cut's codecs
 */
@SuppressWarnings("ArrayRecordComponent") // Nothing changes the array, or compares two of these.
public record CutColumns(int cut, int[] columns) implements Serializable {
  /**
   * Finds a cut that yields the same blocks as {@code wanted} and has its codecs. Another tail rule
   * will do for a cut that met no short block, as on a device.
   */
  private static @Nullable CutColumns find(
      Cut wanted, Recording recording, BitSet withoutShortBlocks) {
    for (int cut = 0; cut < recording.cuts().size(); cut++) {
      Cut held = recording.cuts().get(cut);
      boolean sameBlocks =
          held.cutsLike(wanted)
              || (held.blockSize() == wanted.blockSize()
                  && held.ownBytes() == wanted.ownBytes()
                  && held.isFixed()
                  && wanted.isFixed()
                  && withoutShortBlocks.get(cut));
      if (sameBlocks && held.measuresAllOf(wanted)) {
        return new CutColumns(cut, held.columnsOf(wanted));
      }
    }
    return null;
  }

  /**
   * The same, where the blocks of decoded images may stand in for those of their files if {@code
   * anyView}.
   */
  static @Nullable CutColumns find(
      Cut wanted, Recording recording, BitSet withoutShortBlocks, boolean anyView) {
    CutColumns found = find(wanted, recording, withoutShortBlocks);
    return found == null && anyView
        ? find(wanted.withOwnBytes(false), recording, withoutShortBlocks)
        : found;
  }

  boolean isInOrder() {
    return Arrays.equals(columns, IntStream.range(0, columns.length).toArray());
  }
}
