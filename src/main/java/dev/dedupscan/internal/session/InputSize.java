package dev.dedupscan.internal.session;

import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.settings.ScanConfig;

/** The size of the inputs that a walk has found, and the most that their index could spill. */
final class InputSize {
  /** A fingerprint less what shard and order imply, a small count, and frame headers. */
  private static final int KEY_BITS_ON_DISK = 96;

  /** The emptiest that leaves get, just after they have grown. */
  private static final double LEAST_LOAD = 0.68;

  long files;
  long bytes;
  long streams;
  private double indexedFiles;
  private double indexedBytes;

  void add(Input input) {
    long size = input.isStream() ? 0 : input.info().size();
    indexedFiles++;
    indexedBytes += (double) size;
    if (!input.repeat()) {
      files++;
      bytes = bytes + size < 0 ? Long.MAX_VALUE : bytes + size;
      streams += input.isStream() ? 1 : 0;
    }
  }

  /** What would be written if every block were distinct. A checkpoint writes all entries. */
  long worstCaseSpill(ScanConfig config) {
    ScanPlan plan = config.plan();
    double inMemory = 0;
    double onDisk = 0;
    for (int stream = 0; stream < plan.streams(); stream++) {
      EntryShape shape = plan.shapes().get(stream);
      long oneIn =
          stream < plan.cuts().size()
              ? plan.sampling().index()
              : 1L << plan.sampling().positionLevel();
      double entries = (indexedBytes / shape.blockSize() + indexedFiles) / oneIn;
      int sizeBits = Integer.SIZE - Integer.numberOfLeadingZeros(shape.maxSize());
      int bits =
          KEY_BITS_ON_DISK
              + sizeBits * (1 + shape.codecs())
              + (shape.tagged() ? EntryShape.TAG_BITS : 0);
      onDisk += entries * bits / Byte.SIZE;
      inMemory += entries * shape.slotBytes() / LEAST_LOAD;
    }
    boolean fits =
        inMemory <= config.budget().indexBytes() && config.schedule().checkpoint() == null;
    return fits ? 0 : (long) onDisk;
  }
}
