package dev.dedupscan.internal.spark;

import com.google.common.collect.Maps;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.report.InputSummary;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** What tasks learn besides blocks. Its size is bounded, however many are added together. */
final class TaskSummary {
  private static final int KEPT_MARKS = 128;

  final Problems errors = new Problems();
  final Problems changed = new Problems();

  /** Directories that are still to be listed. */
  long directories;

  /** The work that the listed files make, in bytes. */
  long weight;

  long spilledBytes;

  private final NavigableSet<Long> marks = new TreeSet<>();
  private final Map<String, SortedSet<String>> codecVersions = new TreeMap<>();
  private InputSummary counts = newFindings().summary();

  static Findings newFindings() {
    return new Findings(unheard -> {});
  }

  static String sum(String one, String other) {
    TaskSummary sum = Serialization.parse(one, TaskSummary.class);
    sum.add(Serialization.parse(other, TaskSummary.class));
    return Serialization.json(sum);
  }

  void add(TaskSummary other) {
    errors.add(other.errors);
    changed.add(other.changed);
    directories += other.directories;
    weight += other.weight;
    spilledBytes += other.spilledBytes;
    addCounts(other.counts);
    addMarks(other.marks);
    other.codecVersions.forEach((codec, all) -> all.forEach(one -> addCodec(codec, one)));
  }

  /** Takes all but the errors and changes, which the engine would count once for each slice. */
  void addCounts(InputSummary more) {
    Findings sum = newFindings();
    sum.add(counts);
    sum.add(withProblems(more, new Problems(), new Problems()));
    counts = sum.summary();
  }

  void addMarks(Collection<Long> more) {
    marks.addAll(more);
    while (marks.size() > KEPT_MARKS) {
      marks.pollLast();
    }
  }

  void addCodec(String codec, String version) {
    codecVersions.computeIfAbsent(codec, name -> new TreeSet<>()).add(version);
  }

  List<Long> marks() {
    return List.copyOf(marks);
  }

  Map<String, String> codecVersions() {
    return Maps.transformValues(codecVersions, all -> String.join(" and ", all));
  }

  InputSummary input() {
    return withProblems(counts, errors, changed);
  }

  private static InputSummary withProblems(InputSummary counts, Problems errors, Problems changed) {
    return new InputSummary(
        counts.files(),
        counts.bytes(),
        counts.unreadableBytes(),
        errors.count(),
        errors.list(),
        changed.count(),
        changed.list(),
        counts.skipped(),
        counts.images(),
        counts.sharedBaseBytes(),
        counts.notes());
  }
}
