package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.report.TargetResult;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** A storage system with all its parameters settled. Immutable. */
public interface Target extends Serializable {
  /** The target as the user typed it. */
  String name();

  /** Every parameter, with defaults filled in. */
  Map<String, String> parameters();

  TargetResult.Trust trust();

  List<String> assumptions();

  /** The blocks and codecs that the model needs. */
  Cut cut();

  /** Whether copies of a block share space. If not, cost is proportional to references. */
  boolean deduplicates();

  /**
   * The space for {@code references} copies of a block, and 0 for none. It never falls as
   * references rise. Where space is not a sum over blocks, as with packing, this is the block's own
   * part, and the total of {@link #newFold} is spread in proportion to it.
   */
  long cost(Block block, long references);

  TargetFold newFold();

  /** What a sample must estimate, in place of {@link #newFold}. */
  Amounts amounts();

  /**
   * The further figures, as a fold would give them. None falls as a sum rises.
   *
   * @param sums one for each of {@link Amounts#details}
   */
  List<TargetResult.Detail> details(long[] sums, long files);

  /** Whether its folds give a histogram. */
  boolean hasHistogram();
}
