package dev.dedupscan.internal.analysis;

import java.io.Serializable;

/** The space, or other amount, that so many copies of a block take. See {@link Target#cost}. */
@FunctionalInterface
public interface Cost extends Serializable {
  long of(Block block, long references);
}
