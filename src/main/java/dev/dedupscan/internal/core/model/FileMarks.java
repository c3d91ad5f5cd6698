package dev.dedupscan.internal.core.model;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.Serializable;
import java.util.List;
import java.util.TreeSet;

/**
 * The smallest hashes of (inode, size, modification time) among a scan's files. Two hosts see the
 * same three values for a file on a share, wherever they mount it, so common marks reveal it.
 */
public final class FileMarks implements Serializable {
  private static final int KEPT = 128;

  @GuardedBy("this")
  private final TreeSet<Long> smallest = new TreeSet<>();

  @GuardedBy("this")
  private long threshold = Long.MAX_VALUE;

  public synchronized void add(long inode, long size, long modifiedNanos) {
    // 52 bits, so that any JSON reader keeps them exact.
    add(SplitMix.of(SplitMix.of(inode, size), modifiedNanos) >>> 12);
  }

  public synchronized void add(long mark) {
    if (mark < threshold && smallest.add(mark) && smallest.size() > KEPT) {
      threshold = smallest.last();
      smallest.remove(threshold);
    }
  }

  public synchronized List<Long> marks() {
    return List.copyOf(smallest);
  }
}
