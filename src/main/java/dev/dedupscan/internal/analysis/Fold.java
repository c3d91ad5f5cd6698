package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Block;
import java.io.Serializable;

/**
 * Sums something over distinct blocks. Each thread or cluster task has its own, and the outcome
 * must not depend on how blocks were divided among them. {@link #add} allocates nothing.
 */
public interface Fold<F extends Fold<F>> extends Serializable {
  void add(Block block);

  void merge(F other);
}
