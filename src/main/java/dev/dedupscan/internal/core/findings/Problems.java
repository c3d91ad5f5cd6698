package dev.dedupscan.internal.core.findings;

import com.google.common.collect.Lists;
import dev.dedupscan.report.InputSummary;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * The paths that had one sort of trouble: the first hundred by name, and a count of all.
 *
 * <p>One file may be read in several ranges, by the tasks of a cluster or the runs of a resumed
 * scan, and each may meet the trouble. So a report from a later range joins that of the same path.
 * Once the list is full that cannot be checked, and only reports from a file's start are counted.
 */
final class Problems implements Serializable {
  private final List<Listed> listed = new ArrayList<>();
  private long fromFileStarts;

  private record Listed(String path, String message, boolean laterRange) implements Serializable {}

  /** Returns whether the problem was added to the list. */
  boolean add(String path, String message, boolean laterRange) {
    fromFileStarts += laterRange ? 0 : 1;
    return list(new Listed(path, message, laterRange));
  }

  void addAll(Problems other) {
    fromFileStarts += other.fromFileStarts;
    for (Listed problem : other.listed) {
      list(problem);
    }
  }

  void addAll(long count, List<InputSummary.Problem> problems) {
    fromFileStarts += count;
    for (InputSummary.Problem problem : problems) {
      list(new Listed(problem.path(), problem.message(), false));
    }
  }

  private boolean list(Listed problem) {
    for (Listed known : listed) {
      if ((known.laterRange || problem.laterRange) && known.path.equals(problem.path)) {
        return false;
      }
    }
    return listed.size() < Findings.LIST_LIMIT && listed.add(problem);
  }

  void clear() {
    listed.clear();
    fromFileStarts = 0;
  }

  long count() {
    return Math.max(fromFileStarts, listed.size());
  }

  List<InputSummary.Problem> listed() {
    return Lists.transform(listed, one -> new InputSummary.Problem(one.path, one.message));
  }
}
