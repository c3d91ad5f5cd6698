package dev.dedupscan.internal.core.input;

import java.io.IOException;
import java.util.function.Supplier;

/**
 * What the earlier runs of a resumed scan left, to spare this one work. By default it is nothing.
 */
public interface History {
  History NONE = new History() {};

  default boolean isResumed() {
    return false;
  }

  default boolean omits(Omission what) {
    return false;
  }

  default boolean knows(Fact fact, long... keys) throws IOException {
    return false;
  }

  /** Tells later runs of a fact. This run does not know it any better for that. */
  default void learn(Fact fact, long... keys) throws IOException {}

  /** Whether any of the file at this path has been read. */
  default boolean hasBegun(long pathHash) throws IOException {
    return false;
  }

  /** Whether the walk should come to this file last, because it has been read or has hung. */
  default boolean shouldVisitLast(long pathHash, Supplier<String> name) throws IOException {
    return false;
  }

  /** Whether a call on this path, as it was typed, was hanging when a run stopped. */
  default boolean hasHung(Supplier<String> name) throws IOException {
    return false;
  }

  /** Whether this seems to be a hard link to a file that has been read by another path. */
  default boolean wasReadUnderOtherName(long pathHash, FileInfo info) throws IOException {
    return false;
  }

  /** Says that two files on this device have one inode number. */
  default void inodesRepeat(long device) {}
}
