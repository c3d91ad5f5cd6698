package dev.dedupscan.internal.figures.duplicates;

import dev.dedupscan.internal.core.scratch.IntTable;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import java.io.IOException;
import java.util.BitSet;

/**
 * How the rows of some catalogues lie in each other, and which of them are further copies. A folder
 * has a lower number than all that is in it.
 */
final class RowTree {
  static final int TOP = -1;

  /** The folders and the archives. */
  final BitSet folders = new BitSet();

  /** The folders at the depth that was asked for. */
  final BitSet atDepth = new BitSet();

  /** The files and folders that are identical to another, which is the one to keep. */
  final BitSet spare = new BitSet();

  /** All that lies in a spare folder. */
  final BitSet inSpare = new BitSet();

  private final IntTable parents;
  private final int rows;

  RowTree(ScratchSpace scratch, int rows) throws IOException {
    parents = new IntTable(scratch, rows);
    this.rows = rows;
  }

  void setParent(int row, int parent) {
    parents.set(row, parent + 1);
  }

  int parentOf(int row) {
    return parents.get(row) - 1;
  }

  void markSpare(Copies.Group group) {
    group.rows().forEach(row -> spare.set(row, row != group.keep()));
  }

  /** Call it once all spare folders have been marked. */
  void markInSpare() {
    for (int row = 0; row < rows; row++) {
      int parent = parentOf(row);
      if (parent != TOP && isSpareOrInSpare(parent)) {
        inSpare.set(row);
      }
    }
  }

  boolean isSpareOrInSpare(int row) {
    return spare.get(row) || inSpare.get(row);
  }

  /** The lowest row that is or holds both, or {@link #TOP}. */
  int commonOf(int one, int other) {
    int low = Math.min(one, other);
    int high = Math.max(one, other);
    while (low != high) {
      int above = parentOf(high);
      high = Math.max(low, above);
      low = Math.min(low, above);
    }
    return low;
  }

  /** The row directly in a folder, or at the top, that is or holds another. */
  int stepTowards(int row, int folder) {
    int step = row;
    while (parentOf(step) != folder) {
      step = parentOf(step);
    }
    return step;
  }
}
