package dev.dedupscan.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the data changed at one block size, or on one target. Later releases may add methods, so do
 * not implement it.
 */
public interface Change {
  /** The block size, or for a target its greatest block. */
  int blockSize();

  /**
   * The target as it holds the newer scan, with the lower trust of the two; or null for a plain
   * block size.
   */
  @Nullable TargetResult target();

  /** The older scan by itself. */
  Figure oldBytes();

  /** The newer scan by itself. */
  Figure newBytes();

  /**
   * Both together. Without dedup, each block counts for the larger of its two counts, less what an
   * overwrite in place leaves of it.
   */
  Figure bothBytes();

  /** What the two have in common. */
  Figure keptBytes();

  /** What the newer scan adds to the older. */
  Figure addedBytes();

  /** What only the older scan has. */
  Figure removedBytes();

  /**
   * On a target that cuts by content, how many more or fewer bytes a real repository may add, at
   * 99%. Its chunker cuts in other places, so each edit hits a chunk of another size. Null
   * elsewhere, and for a sample.
   */
  @Nullable Long addedSpreadBytes();

  /** The added bytes over {@link Difference#days}, if that is known. */
  @Nullable Figure addedBytesPerDay();

  /** The removed bytes over {@link Difference#days}, if that is known. */
  @Nullable Figure removedBytesPerDay();

  /** {@link Difference#keep} copies, of which each adds as much as the newer scan does; or null. */
  @Nullable Figure retainedBytes();

  /**
   * On a target without dedup, what a snapshot of the older data holds beside the newer; else null.
   */
  @Nullable Figure snapshotBytes();

  /** Whether a real snapshot holds at least {@link #snapshotBytes}. */
  boolean snapshotIsFloor();

  /** The volumes that both scans have, in order of name, each as if it were stored alone. */
  List<Volume> volumes();

  /** One volume. Later releases may add methods, so do not implement it. */
  interface Volume {
    /** Its name in the newer scan. */
    String name();

    /** Its size in the older scan. */
    long oldBytes();

    /** Its size in the newer scan. */
    long newBytes();

    /** The size of both together. */
    long bothBytes();

    /** What the two have in common. */
    default long keptBytes() {
      return oldBytes() + newBytes() - bothBytes();
    }

    /** What the newer scan adds. */
    default long addedBytes() {
      return bothBytes() - oldBytes();
    }

    /** What only the older scan has. */
    default long removedBytes() {
      return bothBytes() - newBytes();
    }
  }
}
