package dev.dedupscan.internal.figures.render;

import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.Ratio;
import dev.dedupscan.report.Report;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One block size with one codec.
 *
 * @param codec null if the scan ran no codec
 */
record Combination(BlockSizeResult result, @Nullable CodecResult codec) {
  /** Every combination, in the order of the options. */
  static List<Combination> allOf(Report report) {
    List<Combination> all = new ArrayList<>();
    for (BlockSizeResult result : report.results()) {
      if (result.codecs().isEmpty()) {
        all.add(new Combination(result, null));
      }
      for (CodecResult codec : result.codecs()) {
        all.add(new Combination(result, codec));
      }
    }
    return all;
  }

  /** The first combination at a block size, which is the one that its volumes are sized by. */
  static Combination first(BlockSizeResult result) {
    return new Combination(result, result.codecs().isEmpty() ? null : result.codecs().get(0));
  }

  String name() {
    String blocks = Sizes.formatBlock(result.blockSize()) + " blocks";
    return codec == null ? blocks : blocks + ", " + PlainText.of(codec.codec());
  }

  @Nullable Figure compressed() {
    return codec == null ? null : codec.compressedBytes();
  }

  @Nullable Figure both() {
    return codec == null ? null : codec.uniqueCompressedBytes();
  }

  /** The size after as many savings as were measured together. */
  @Nullable Figure stored() {
    if (both() != null) {
      return both();
    }
    return compressed() != null ? compressed() : result.uniqueBytes();
  }

  /** The savings behind {@link #stored}. */
  String savings() {
    if (both() != null) {
      return "dedup and compression";
    }
    return compressed() != null ? "compression alone" : "dedup alone";
  }

  @Nullable Ratio ratioTo(@Nullable Figure size) {
    return result.ratioTo(size);
  }
}
