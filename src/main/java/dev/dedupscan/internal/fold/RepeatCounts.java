package dev.dedupscan.internal.fold;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** How many distinct blocks have each reference count. */
public final class RepeatCounts implements Serializable {
  private long[] common = new long[4];

  /** N references can make at most the root of 2N different counts, so this stays small. */
  private final TreeMap<Long, Long> rare = new TreeMap<>();

  public void add(long references, long blocks) {
    if (references >= 1024) {
      rare.put(references, rare.getOrDefault(references, 0L) + blocks);
      return;
    }
    if (references >= common.length) {
      common = Arrays.copyOf(common, 2 * (int) references);
    }
    common[(int) references] += blocks;
  }

  public void merge(RepeatCounts other) {
    for (Map.Entry<Long, Long> count : other.counts().entrySet()) {
      add(count.getKey(), count.getValue());
    }
  }

  public SortedMap<Long, Long> counts() {
    SortedMap<Long, Long> counts = new TreeMap<>(rare);
    for (int references = 0; references < common.length; references++) {
      if (common[references] > 0) {
        counts.put((long) references, common[references]);
      }
    }
    return counts;
  }
}
