package dev.dedupscan.internal.block;

/** Hashes blocks, many to a call so that it may work on several at once. Not thread-safe. */
public interface Fingerprinter {
  /** Fills in the fingerprint of every block in the list. */
  void hash(byte[] data, BlockList blocks);
}
