package dev.dedupscan.internal.source.container;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Ordering;
import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.Fact;
import dev.dedupscan.internal.core.input.History;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.View;
import dev.dedupscan.internal.source.partition.DiskLayout;
import dev.dedupscan.internal.source.partition.MirrorLeg;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Warns of disks that are legs of one mirror. They are counted, since a copy of the files would
 * keep both. Thread-safe.
 */
final class MirrorCheck {
  private final WalkContext context;

  @GuardedBy("this")
  private final ListMultimap<Long, Map.Entry<MirrorLeg, String>> bySet = ArrayListMultimap.create();

  MirrorCheck(WalkContext context) {
    this.context = context;
  }

  synchronized void add(Input disk, DiskLayout layout) throws IOException {
    for (MirrorLeg leg :
        disk.alias() || disk.view() == View.OWN_BYTES ? Set.<MirrorLeg>of() : layout.mirrorLegs) {
      History earlier = context.earlier();
      boolean inEarlierRun =
          earlier.knows(Fact.MIRROR_LEG, leg.set())
              && !earlier.knows(Fact.MIRROR_LEG, leg.set(), leg.member());
      String other =
          bySet.get(leg.set()).stream()
              .filter(known -> known.getKey().mirrors(leg))
              .map(Map.Entry::getValue)
              .findFirst()
              .orElse(inEarlierRun ? "a disk that an earlier run read" : null);
      if (other != null) {
        List<String> names = Ordering.natural().sortedCopy(List.of(other, disk.fullName()));
        context.report(
            disk,
            found ->
                found.note(
                    NoteKind.MIRROR_HALVES,
                    "%s and %s hold halves of one mirror, so its second copy counts as a dedup saving. For the data alone, scan one of them, or %s.",
                    names.get(0),
                    names.get(1),
                    leg.whole()));
      }
      bySet.put(leg.set(), Map.entry(leg, disk.fullName()));
      if (leg.certain()) {
        earlier.learn(Fact.MIRROR_LEG, leg.set());
        earlier.learn(Fact.MIRROR_LEG, leg.set(), leg.member());
      }
    }
  }
}
