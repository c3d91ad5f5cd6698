package dev.dedupscan;

/** Receives fingerprints in rising order, read as unsigned 96-bit numbers. */
@FunctionalInterface
public interface FingerprintVisitor {
  /**
   * Receives one fingerprint.
   *
   * @param high its first 64 bits
   * @param low its last 32 bits
   * @param count how often it was added
   */
  void visit(long high, int low, long count);
}
