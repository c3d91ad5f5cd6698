package dev.dedupscan.report;

import static com.google.common.base.Preconditions.checkArgument;

import org.jspecify.annotations.Nullable;

/** What a list of {@link Duplicates} holds. Immutable: each method returns a changed copy. */
public final class DuplicateOptions {
  /** The 20 largest of each kind, at any depth and of any size. */
  public static final DuplicateOptions DEFAULT = new DuplicateOptions(20, null, 0);

  private static final int MAX_DEPTH = 100;

  private final int top;
  private final @Nullable Integer depth;
  private final long minSize;

  private DuplicateOptions(int top, @Nullable Integer depth, long minSize) {
    this.top = top;
    this.depth = depth;
    this.minSize = minSize;
  }

  /**
   * Lists so many of each kind; {@link Integer#MAX_VALUE} lists all groups, and up to 10,000
   * overlaps.
   */
  public DuplicateOptions withTop(int count) {
    checkArgument(count > 0, "a list has at least 1 entry");
    return new DuplicateOptions(count, depth, minSize);
  }

  /**
   * Looks for overlaps among the folders that lie just so many levels below a scanned path, and no
   * others.
   */
  public DuplicateOptions withDepth(int levels) {
    checkArgument(levels >= 0 && levels <= MAX_DEPTH, "the depth is from 0 to %s", MAX_DEPTH);
    return new DuplicateOptions(top, levels, minSize);
  }

  /** Leaves smaller files and folders out of the lists, and overlaps that share less. */
  public DuplicateOptions withMinSize(long bytes) {
    checkArgument(bytes >= 0, "the minimum size cannot be negative");
    return new DuplicateOptions(top, depth, bytes);
  }

  /** The most entries of each kind. */
  public int top() {
    return top;
  }

  /** The depth, if one was given. */
  public @Nullable Integer depth() {
    return depth;
  }

  /** The least size that is listed. */
  public long minSize() {
    return minSize;
  }
}
