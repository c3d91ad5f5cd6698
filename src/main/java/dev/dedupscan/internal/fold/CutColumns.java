package dev.dedupscan.internal.fold;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a scan keeps the blocks and sizes that a section needs.
 *
 * @param cut an index into the plan's cuts
 * @param columns for each codec that the section needs, its index among that cut's codecs
 */
public record CutColumns(int cut, List<Integer> columns) implements Serializable {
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
        List<Integer> columns = new ArrayList<>();
        for (String codec : wanted.codecs()) {
          columns.add(held.codecs().indexOf(codec));
        }
        return new CutColumns(cut, columns);
      }
    }
    return null;
  }

  public Block view(BlockReader blocks) {
    int[] order = new int[columns.size()];
    boolean unchanged = true;
    for (int i = 0; i < order.length; i++) {
      order[i] = columns.get(i);
      unchanged &= order[i] == i;
    }
    return unchanged ? blocks : blocks.withCodecs(order);
  }
}
