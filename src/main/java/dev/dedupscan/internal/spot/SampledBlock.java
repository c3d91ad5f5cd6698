package dev.dedupscan.internal.spot;

import dev.dedupscan.internal.analysis.PlainBlock;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.content.Input;
import org.jspecify.annotations.Nullable;

/** One block that has been drawn, and what reading it showed. */
final class SampledBlock {
  /** Picks are in random order when sorted by this. */
  final double key;

  final Input input;
  final Cut cut;
  final long offset;

  /** Null until it is read, and if it cannot be. */
  @Nullable PlainBlock block;

  SampledBlock(double key, Input input, Cut cut, long offset) {
    this.key = key;
    this.input = input;
    this.cut = cut;
    this.offset = offset;
  }

  int bytes() {
    return (int) Math.min(cut.blockSize(), input.info().size() - offset);
  }
}
