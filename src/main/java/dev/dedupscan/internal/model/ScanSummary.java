package dev.dedupscan.internal.model;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.util.Versions;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Everything about one scan, or several merged, except its entries. */
public record ScanSummary(
    ScanPlan plan, Request request, Report.Status status, Findings findings, List<Part> parts) {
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
    return parts.stream().mapToInt(part -> part.volumes().size()).sum();
  }

  /** The volumes in order of number. A name that several scans have is led by its scan's label. */
  public List<String> volumeNames() {
    Map<String, Integer> uses = new HashMap<>();
    parts.forEach(part -> part.volumes().forEach(name -> uses.merge(name, 1, Integer::sum)));
    Set<String> names = new LinkedHashSet<>();
    for (Part part : parts) {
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
    String hash = spotCheck ? "none" : plan.digest().label();
    Sampling sample = plan.sampling();
    List<Origin> scans = Lists.transform(parts, Part::origin);
    return new Method(
        Versions.dedupscan(), hash, sample.compress(), sample.index(), spotCheck, scans);
  }

  /**
   * One of the scans that a summary covers.
   *
   * @param volumes its volumes; those of all parts are numbered in a row
   * @param fileMarks a sample of its files, from {@link FileMarks}
   */
  public record Part(Origin origin, List<String> volumes, List<Long> fileMarks) {}
}
