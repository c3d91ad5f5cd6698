package dev.dedupscan.internal.figures.render;

import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Report;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** How blocks divide among classes, for a bar chart. */
record Distribution(String title, List<Bar> bars) {
  /** The fewest copies in each class. */
  private static final long[] COPIES = {1, 2, 3, 10, 100, 1000};

  /**
   * One class.
   *
   * @param blocks the distinct blocks in it
   * @param share its part of the whole, from 0 to 1
   */
  record Bar(String label, long blocks, double share) {}

  /** For each block size with data, the share of data blocks that have so many copies. */
  static List<Distribution> repeats(Report report) {
    List<String> labels = List.of("1", "2", "3-9", "10-99", "100-999", "1000+");
    List<Distribution> all = new ArrayList<>();
    for (BlockSizeResult result : report.results()) {
      if (result.repeats() == null) {
        continue;
      }
      long[] distinct = new long[COPIES.length];
      long[] references = new long[COPIES.length];
      for (Map.Entry<Long, Long> repeat : result.repeats().entrySet()) {
        int at = COPIES.length - 1;
        while (at > 0 && repeat.getKey() < COPIES[at]) {
          at--;
        }
        distinct[at] += repeat.getValue();
        references[at] += repeat.getKey() * repeat.getValue();
      }
      add(all, Sizes.formatBlock(result.blockSize()) + " blocks", labels, distinct, references);
    }
    return all;
  }

  /** For each combination with data, the share of distinct blocks that shrink to each size. */
  static List<Distribution> compressibility(Report report) {
    List<Distribution> all = new ArrayList<>();
    for (Combination combination : Combination.allOf(report)) {
      CodecResult codec = combination.codec();
      if (codec == null || codec.compressibility() == null) {
        continue;
      }
      List<String> labels = new ArrayList<>();
      long[] distinct = new long[codec.compressibility().size()];
      for (int tenth = 0; tenth < distinct.length; tenth++) {
        labels.add(10 * tenth + "-" + 10 * (tenth + 1) + "%");
        distinct[tenth] = codec.compressibility().get(tenth);
      }
      add(all, combination.name(), labels, distinct, distinct);
    }
    return all;
  }

  private static void add(
      List<Distribution> all, String title, List<String> labels, long[] blocks, long[] weights) {
    long total = LongStream.of(weights).sum();
    if (total > 0) {
      List<Bar> bars = new ArrayList<>();
      for (int at = 0; at < blocks.length; at++) {
        bars.add(new Bar(labels.get(at), blocks[at], (double) weights[at] / total));
      }
      all.add(new Distribution(title, bars));
    }
  }
}
