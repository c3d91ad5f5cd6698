package dev.dedupscan.report;

import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The figures at one block size.
 *
 * @param blockSize the block size
 * @param blocks all blocks, empty ones included
 * @param zeroBlocks blocks of only zeros, and holes
 * @param zeroBytes their bytes
 * @param dataBytes the bytes of all other blocks, on which every ratio is based
 * @param uniqueBlocks distinct non-zero blocks
 * @param uniqueBytes the size after dedup alone
 * @param repeats for each reference count, the distinct non-zero blocks that have it
 * @param codecs one for each codec, in the order asked for
 * @param volumes each volume after dedup and the first codec, if volumes were asked for
 */
public record BlockSizeResult(
    int blockSize,
    Figure blocks,
    Figure zeroBlocks,
    Figure zeroBytes,
    Figure dataBytes,
    @Nullable Figure uniqueBlocks,
    @Nullable Figure uniqueBytes,
    @Nullable SortedMap<Long, Long> repeats,
    List<CodecResult> codecs,
    @Nullable VolumeBreakdown volumes) {

  /** Copies the collections. */
  public BlockSizeResult {
    repeats = repeats == null ? null : Collections.unmodifiableSortedMap(new TreeMap<>(repeats));
    codecs = List.copyOf(codecs);
  }

  /** The data over its size after dedup alone. */
  public @Nullable Ratio dedupRatio() {
    return ratioTo(uniqueBytes);
  }

  /** The data over its size after compression alone, under one of {@link #codecs}. */
  public @Nullable Ratio compressionRatio(CodecResult codec) {
    return ratioTo(codec.compressedBytes());
  }

  /** The data over its size after dedup and compression, under one of {@link #codecs}. */
  public @Nullable Ratio reductionRatio(CodecResult codec) {
    return ratioTo(codec.uniqueCompressedBytes());
  }

  /**
   * The data over another of this result's sizes. No step enlarges the data, so the interval starts
   * at 1 or more. Null if the size is unknown, or there is no data.
   */
  public @Nullable Ratio ratioTo(@Nullable Figure size) {
    Ratio ratio = Ratio.of(dataBytes, size);
    if (ratio == null) {
      return null;
    }
    double low = Math.min(ratio.value(), Math.max(1, ratio.low()));
    return new SizeRatio(ratio.value(), low, ratio.high(), ratio.estimated());
  }
}
