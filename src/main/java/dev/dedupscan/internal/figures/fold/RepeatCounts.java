package dev.dedupscan.internal.figures.fold;

import java.io.Serializable;
import java.util.Arrays;
import java.util.SortedMap;
import java.util.TreeMap;

/** How many distinct blocks have each reference count. */
public final class RepeatCounts implements Serializable {
  /** Lower counts go in an array, which is kept short since there may be one for each file. */
  private static final int COMMON_LIMIT = 16;

  private long[] common = new long[4];

  /** N references make at most the square root of 2N different counts, so this stays small. */
  private final TreeMap<Long, long[]> rare = new TreeMap<>();

  public void add(long references, long blocks) {
    if (references >= COMMON_LIMIT) {
      rare.computeIfAbsent(references, absent -> new long[1])[0] += blocks;
      return;
    }
    if (references >= common.length) {
      common = Arrays.copyOf(common, 2 * (int) references);
    }
    common[(int) references] += blocks;
  }

  public void merge(RepeatCounts other) {
    other.counts().forEach(this::add);
  }

  public SortedMap<Long, Long> counts() {
    SortedMap<Long, Long> counts = new TreeMap<>();
    rare.forEach((references, blocks) -> counts.put(references, blocks[0]));
    for (int references = 0; references < common.length; references++) {
      if (common[references] > 0) {
        counts.put((long) references, common[references]);
      }
    }
    return counts;
  }
}
