package dev.dedupscan.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The figures under one codec. A block that the codec would enlarge counts at its own length.
 *
 * @param codec the name, as typed
 * @param compressedBytes the size after compression alone
 * @param uniqueCompressedBytes the size after dedup and compression
 * @param compressibility ten counts of distinct non-zero blocks: those that shrink to at most 10%
 *     of their length, to more than 10% and at most 20%, and so on
 */
public record CodecResult(
    String codec,
    @Nullable Figure compressedBytes,
    @Nullable Figure uniqueCompressedBytes,
    @Nullable List<Long> compressibility) {

  /** Copies the list. */
  public CodecResult {
    compressibility = compressibility == null ? null : List.copyOf(compressibility);
  }
}
