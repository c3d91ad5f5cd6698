package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.report.InputSummary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Files that something happened to. A file counts once, however many tasks read parts of it. */
final class Problems {
  private final Map<String, String> listed = new TreeMap<>();

  /** Those that were met at a file's start, which only one task reads. */
  private long atStart;

  /** Call at most once for a slice. */
  synchronized void add(String path, String message, boolean firstSlice) {
    atStart += firstSlice ? 1 : 0;
    list(path, message);
  }

  synchronized void add(Problems other) {
    atStart += other.atStart;
    other.listed.forEach(this::list);
  }

  private void list(String path, String message) {
    if (listed.size() < Findings.LIST_LIMIT) {
      listed.putIfAbsent(path, message);
    }
  }

  /** Past the length of the list, a file whose first slice went well is not counted. */
  synchronized long count() {
    return listed.size() < Findings.LIST_LIMIT ? listed.size() : Math.max(atStart, listed.size());
  }

  synchronized List<InputSummary.Problem> list() {
    List<InputSummary.Problem> problems = new ArrayList<>();
    listed.forEach((path, message) -> problems.add(new InputSummary.Problem(path, message)));
    return problems;
  }
}
