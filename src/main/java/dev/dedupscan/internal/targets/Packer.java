package dev.dedupscan.internal.targets;

/** The packer of Linux dm-vdo: best fit over a few open bins, each of which becomes one block. */
final class Packer {
  static final int BINS = 16;

  private final Packing packing;
  private final int[] bytes = new int[BINS];
  private final int[] fragments = new int[BINS];
  private final long[] references = new long[BINS];
  private long blocks;

  Packer(Packing packing) {
    this.packing = packing;
  }

  void add(int size, long fragmentReferences) {
    int best = -1;
    int fullest = 0;
    for (int bin = 0; bin < BINS; bin++) {
      boolean fits =
          size <= packing.capacity() - bytes[bin]
              && fragmentReferences <= packing.maxReferences() - references[bin];
      if (fits && (best < 0 || bytes[bin] > bytes[best])) {
        best = bin;
      }
      if (bytes[bin] > bytes[fullest]) {
        fullest = bin;
      }
    }
    if (best < 0) {
      if (size >= bytes[fullest]) {
        blocks++; // Stored alone, since it would leave a bin no emptier.
        return;
      }
      best = fullest;
      close(best);
    }
    if (fragments[best] == 0) {
      blocks++;
    }
    bytes[best] += size;
    fragments[best]++;
    references[best] += fragmentReferences;
    if (fragments[best] == packing.limit()
        || bytes[best] == packing.capacity()
        || references[best] == packing.maxReferences()) {
      close(best);
    }
  }

  private void close(int bin) {
    bytes[bin] = 0;
    fragments[bin] = 0;
    references[bin] = 0;
  }

  /** The blocks used, with the bins that are still open. */
  long blocks() {
    return blocks;
  }
}
