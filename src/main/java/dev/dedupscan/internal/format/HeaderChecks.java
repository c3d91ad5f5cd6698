package dev.dedupscan.internal.format;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.model.ScanPart;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Refuses, with an unchecked exception, the parts of a header that no scan could have written. */
public final class HeaderChecks {
  private HeaderChecks() {}

  static void check(ScanSummary scan) {
    ScanPlan plan = scan.plan();
    require(Cut.share(plan.cuts()).equals(plan.cuts()));
    for (int blockSize : scan.asked().blockSizes()) {
      Cut asked = scan.asked().cut(blockSize);
      require(!asked.codecs().isEmpty());
      require(holds(plan, asked));
    }
    require(plan.volumes() || scan.volumeCount() == 0);
    check(scan.input());
    Set<String> ids = new HashSet<>();
    for (ScanPart part : scan.parts()) {
      check(part.origin());
      require(ids.add(part.origin().id()));
    }
  }

  /** Whether a scan recorded these blocks with these codecs. */
  public static boolean holds(ScanPlan plan, Cut wanted) {
    return plan.cuts().stream()
        .anyMatch(cut -> cut.cutsLike(wanted) && cut.codecs().containsAll(wanted.codecs()));
  }

  static void check(Origin origin) {
    require(origin.id() != null && origin.label() != null);
    counts(
        origin.bytes(),
        origin.elapsedMillis(),
        origin.threads(),
        origin.memoryBytes(),
        origin.spilledBytes());
    origin.codecVersions().values().forEach(version -> require(version != null));
  }

  static void check(InputSummary input) {
    counts(
        input.files(),
        input.bytes(),
        input.unreadableBytes(),
        input.images(),
        input.sharedBaseBytes());
    require(
        input.errorCount() >= input.errors().size()
            && input.changedCount() >= input.changed().size());
    input.skipped().values().forEach(HeaderChecks::counts);
    for (List<InputSummary.Problem> problems : List.of(input.errors(), input.changed())) {
      problems.forEach(problem -> require(problem.path() != null && problem.message() != null));
    }
  }

  private static void counts(long... values) {
    for (long value : values) {
      require(value >= 0);
    }
  }

  static void require(boolean sound) {
    if (!sound) {
      throw new IllegalArgumentException("no scan writes such a header");
    }
  }
}
