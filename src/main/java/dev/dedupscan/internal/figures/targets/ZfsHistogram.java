package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.util.LongArrays;
import dev.dedupscan.report.TargetResult;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The histogram that {@code zdb -S} would print: blocks and their sizes, by reference count. */
public final class ZfsHistogram implements Serializable {
  /** A row is two usages, allocated and referenced, of four figures each. */
  private static final int USAGE = 4;

  private static final int ROW = 2 * USAGE;

  private final ZfsModel model;
  private final long[] sums = new long[Long.SIZE * ROW];

  ZfsHistogram(ZfsModel model) {
    this.model = model;
  }

  void add(Block block) {
    int physical = model.physicalSize(block);
    if (physical > 0) {
      int row = (Long.SIZE - 1 - Long.numberOfLeadingZeros(block.references)) * ROW;
      long disk = model.layout.deflated(physical);
      count(row, 1, block.length, physical, disk);
      count(row + USAGE, block.references, block.length, physical, disk);
    }
  }

  private void count(int at, long blocks, int logical, int physical, long disk) {
    sums[at] += blocks;
    sums[at + 1] += blocks * logical;
    sums[at + 2] += blocks * physical;
    sums[at + 3] += blocks * disk;
  }

  void merge(ZfsHistogram other) {
    LongArrays.add(sums, other.sums);
  }

  List<TargetResult.HistogramRow> rows() {
    List<TargetResult.HistogramRow> rows = new ArrayList<>();
    for (int power = 0; power < Long.SIZE; power++) {
      int row = power * ROW;
      if (sums[row] > 0) {
        rows.add(new TargetResult.HistogramRow(1L << power, usage(row), usage(row + USAGE)));
      }
    }
    return rows;
  }

  private TargetResult.Usage usage(int at) {
    return new TargetResult.Usage(sums[at], sums[at + 1], sums[at + 2], sums[at + 3]);
  }
}
