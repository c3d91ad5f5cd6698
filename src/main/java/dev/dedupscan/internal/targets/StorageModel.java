package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.TargetResult;
import java.io.Serializable;
import java.util.List;

/**
 * The arithmetic of one kind of storage system. The methods mean what they do in {@link Target}.
 */
interface StorageModel extends Serializable {
  Cut cut();

  boolean deduplicates();

  long cost(Block block, long references);

  TargetFold newFold();

  Amounts amounts();

  List<TargetResult.Detail> details(long[] sums, long files);

  default boolean hasHistogram() {
    return false;
  }

  /** The assumptions that follow from the parameters. The definition holds the others. */
  List<String> assumptions();

  static TargetResult.Detail detail(String key, String label, long value) {
    return new TargetResult.Detail(key, label, Figure.exact(value));
  }

  static long ceilDiv(long value, long divisor) {
    return -Math.floorDiv(-value, divisor);
  }
}
