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
}
