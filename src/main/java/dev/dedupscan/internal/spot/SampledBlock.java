package dev.dedupscan.internal.spot;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.content.Input;
import org.jspecify.annotations.Nullable;

/** One block that has been drawn, and what reading it showed. */
final class SampledBlock {
  /** Picks are in random order when sorted by this. */
  final double key;

  final Input input;
  final int blockSize;
  final long offset;

  /** Null until it is read, and if it cannot be. */
  @Nullable Block block;

  SampledBlock(double key, Input input, int blockSize, long offset) {
    this.key = key;
    this.input = input;
    this.blockSize = blockSize;
    this.offset = offset;
  }

  int bytes() {
    return (int) Math.min(blockSize, input.size() - offset);
  }
}
