package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import java.io.Serializable;

/** The space, or other amount, that so many copies of a block take. See {@link Target#cost}. */
@FunctionalInterface
public interface BlockCost extends Serializable {
  long of(Block block, long references);
}
