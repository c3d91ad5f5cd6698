package dev.dedupscan.internal.source.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.Inventory;
import dev.dedupscan.internal.core.util.SplitMix;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Counts an archive's directories with the names in each, as a walk of the unpacked tree would. */
final class Listings implements AutoCloseable {
  /** Archivers keep a directory's members close together, so older ones can be taken as whole. */
  private static final int MOST_OPEN = 20_000;

  private static final long TOP = 0;

  private final Findings findings;

  /** By the hash of each directory's path, with the one that was used longest ago first. */
  private final Map<Long, Long> entryBytes = new LinkedHashMap<>(16, 0.75f, true);

  /** The archive itself is a directory only if a member stands for it. */
  private boolean topIsMember;

  Listings(Findings findings) {
    this.findings = findings;
  }

  void add(List<String> path, boolean directory) {
    topIsMember |= directory && path.isEmpty();
    long parent = TOP;
    for (int depth = 0; depth < path.size(); depth++) {
      String name = path.get(depth);
      long own = SplitMix.of(parent, SplitMix.of(name));
      boolean file = !directory && depth == path.size() - 1;
      if (file || entryBytes.putIfAbsent(own, 0L) == null) {
        entryBytes.merge(
            parent, (long) Inventory.entryBytes(name.getBytes(UTF_8).length), Long::sum);
      }
      parent = own;
    }
    countOldestBeyond(MOST_OPEN);
  }

  private void countOldestBeyond(int kept) {
    while (entryBytes.size() > kept) {
      Map.Entry<Long, Long> oldest = entryBytes.entrySet().iterator().next();
      if (oldest.getKey() != TOP || topIsMember) {
        findings.directory(oldest.getValue());
      }
      entryBytes.remove(oldest.getKey());
    }
  }

  @Override
  public void close() {
    countOldestBeyond(0);
  }
}
