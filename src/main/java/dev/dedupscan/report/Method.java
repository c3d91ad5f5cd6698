package dev.dedupscan.report;

import java.util.List;

/**
 * How the figures were measured.
 *
 * @param version the version of dedupscan that made the report
 * @param hash the digest behind the fingerprints: {@code sha1}, {@code sha256} or {@code xxh3};
 *     {@code none} in a spot check
 * @param compressSample one distinct block in this many was compressed; 1 for all
 * @param indexSample one distinct block in this many was indexed; 1 for all
 * @param spotCheck whether only a random sample of the input was read
 * @param scans the scans that the report covers: one, unless saved scans were merged
 * @param codecSpeeds for each codec and each target that compresses, if the scan timed it
 */
public record Method(
    String version,
    String hash,
    long compressSample,
    long indexSample,
    boolean spotCheck,
    List<Origin> scans,
    List<CodecSpeed> codecSpeeds) {

  /** Copies the lists. */
  public Method {
    scans = List.copyOf(scans);
    codecSpeeds = List.copyOf(codecSpeeds);
  }
}
