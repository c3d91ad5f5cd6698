package dev.dedupscan.internal.model;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Digest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the user said about hashing and sampling, before defaults are filled in.
 *
 * @param digest null if none was chosen
 * @param compressSample 0 if none was chosen
 */
public record Precision(
    boolean fast, @Nullable Digest digest, long compressSample, long indexSample) {
  private static final long FAST_SAMPLE = 32;

  public ScanPlan plan(List<Cut> cuts, boolean volumes) {
    Digest hash = digest != null ? digest : fast ? Digest.XXH3 : Digest.SHA1;
    long compress = compressSample != 0 ? compressSample : fast ? FAST_SAMPLE : 1;
    return new ScanPlan(cuts, hash, new Sampling(compress, indexSample), volumes);
  }
}
