package dev.dedupscan.internal.fold;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.Serializable;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** Where a scan keeps the blocks and sizes that a section needs. */
public final class CutColumns implements Serializable {
  /** The place of the cut in the plan. */
  public final int cut;

  /** For each codec that the section needs, its place among that cut's codecs. */
  public final int[] columns;

  private CutColumns(int cut, int[] columns) {
    this.cut = cut;
    this.columns = columns;
  }

  /**
   * Finds a cut that yields the same blocks as {@code wanted} and has its codecs. Another tail rule
   * will do for a cut that met no short block, as on a device.
   */
  static @Nullable CutColumns find(Cut wanted, ScanPlan plan, BitSet withoutShortBlocks) {
    for (int cut = 0; cut < plan.cuts().size(); cut++) {
      Cut held = plan.cuts().get(cut);
      boolean sameBlocks =
          held.cutsLike(wanted)
              || (held.blockSize() == wanted.blockSize() && withoutShortBlocks.get(cut));
      if (sameBlocks && held.codecs().containsAll(wanted.codecs())) {
        return new CutColumns(cut, held.columnsOf(wanted));
      }
    }
    return null;
  }

  boolean isInOrder() {
    for (int i = 0; i < columns.length; i++) {
      if (columns[i] != i) {
        return false;
      }
    }
    return true;
  }
}
