package dev.dedupscan.internal.figures.render;

import com.google.common.collect.Sets;
import dev.dedupscan.report.CapacityPlan;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportOptions;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the first screen and the first page are about.
 *
 * @param targets those to show one by one, in which the best of each sweep stands for the others
 * @param answer null if no stored size was computed
 */
record Overview(
    Report report,
    Plans plans,
    List<SweepGrid> sweeps,
    List<TargetResult> targets,
    @Nullable Answer answer) {

  static Overview of(Report report, ReportOptions options) {
    Plans plans = new Plans(report, options);
    List<SweepGrid> sweeps = SweepGrid.allOf(report, plans);
    // Comparing targets by value would compare all their volumes.
    IdentityHashMap<TargetResult, TargetResult> standIns = new IdentityHashMap<>();
    sweeps.forEach(sweep -> sweep.targets().forEach(one -> standIns.put(one, sweep.best())));
    Set<TargetResult> seen = Sets.newIdentityHashSet();
    List<TargetResult> targets = new ArrayList<>();
    for (TargetResult target : report.targets()) {
      TargetResult shown = standIns.getOrDefault(target, target);
      if (seen.add(shown)) {
        targets.add(shown);
      }
    }
    return new Overview(report, plans, sweeps, targets, Answer.of(report, targets));
  }

  /** Such as {@code , the smallest of 9}, if the answer comes from a sweep. */
  String choice() {
    TargetResult target = answer == null ? null : answer.target();
    return sweeps.stream()
        .filter(sweep -> target != null && sweep.best().target().equals(target.target()))
        .map(sweep -> ", the smallest of " + sweep.targets().size())
        .findAny()
        .orElse("");
  }

  @Nullable CapacityPlan plan() {
    if (answer == null) {
      return null;
    }
    TargetResult target = answer.target();
    return target != null
        ? plans.of(target)
        : plans.of(Objects.requireNonNull(answer.combination()));
  }

  /** The steps from the answer to the capacity to buy. */
  @Nullable Table steps() {
    CapacityPlan plan = plan();
    return answer == null || plan == null || report.input().bytes() == 0
        ? null
        : plans.steps(plan, "Stored today", answer.stored());
  }

  /** Says why there are no steps, if they were asked for. */
  List<String> planRemarks() {
    return answer != null && plans.areShown() && plan() == null
        ? List.of(Plans.TOO_LARGE)
        : List.of();
  }
}
