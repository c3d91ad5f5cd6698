package dev.dedupscan.internal.model;

import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.util.Versions;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Everything about one scan, or several merged, except its entries. */
public record ScanSummary(
    ScanPlan plan, Request request, Report.Status status, Findings findings, List<ScanPart> parts) {
  public InputSummary input() {
    return findings.summary();
  }

  public static Report.Status statusOf(boolean reachedEnd, InputSummary input) {
    if (!reachedEnd) {
      return Report.Status.STOPPED;
    }
    return input.errorCount() > 0 ? Report.Status.READ_ERRORS : Report.Status.COMPLETE;
  }

  public int volumeCount() {
    int count = 0;
    for (ScanPart part : parts) {
      count += part.volumes().size();
    }
    return count;
  }

  /** The volumes in order of number. A name that several scans have is led by its scan's label. */
  public List<String> volumeNames() {
    Map<String, Integer> uses = new HashMap<>();
    for (ScanPart part : parts) {
      for (String name : part.volumes()) {
        uses.put(name, uses.getOrDefault(name, 0) + 1);
      }
    }
    Set<String> names = new LinkedHashSet<>();
    for (ScanPart part : parts) {
      for (String name : part.volumes()) {
        String labelled =
            uses.getOrDefault(name, 0) == 1 ? name : part.origin().label() + ":" + name;
        String unique = labelled;
        for (int copy = 2; !names.add(unique); copy++) {
          unique = labelled + " (" + copy + ")";
        }
      }
    }
    return List.copyOf(names);
  }

  public Method method(boolean spotCheck) {
    List<Origin> origins = new ArrayList<>();
    for (ScanPart part : parts) {
      origins.add(part.origin());
    }
    return new Method(
        Versions.dedupscan(),
        spotCheck ? "none" : plan.digest().label(),
        plan.sampling().compress(),
        plan.sampling().index(),
        spotCheck,
        origins);
  }
}
