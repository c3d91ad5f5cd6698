package dev.dedupscan.internal.block;

/**
 * One distinct block, as a fold sees it. The same object describes the next block after the call
 * returns. Empty blocks come too, one for each kind and length.
 */
public interface Block {
  /** The size under a codec that was not run on this block, which happens only when sampling. */
  int NOT_SIZED = 0;

  BlockKind kind();

  /** Its length after the cut's tail rule. */
  int length();

  /** How often it occurs, with each file counted once. At least 1. */
  long references();

  /**
   * The true length of a codec's output, which may exceed {@link #length}.
   *
   * @param codec an index into the codecs of the cut that the fold asked for
   */
  int size(int codec);

  /** In how many volumes it occurs; 0 in a scan without volumes. */
  int volumeCount();

  /** The id of the {@code i}th of those volumes, in rising order. */
  int volume(int i);

  /**
   * How often it occurs in the {@code i}th volume. A file that several volumes reach counts in
   * each, so these may add up to more than {@link #references}.
   */
  long volumeReferences(int i);
}
