package dev.dedupscan.internal.spark;

import com.google.common.collect.Maps;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.model.FileMarks;
import java.io.Serializable;
import java.util.Base64;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** What tasks learn besides blocks. Its size is bounded, however many are added together. */
final class TaskSummary implements Serializable {
  final Findings findings = new Findings();
  final FileMarks marks = new FileMarks();

  /** Directories that are still to be listed. */
  long directories;

  /** The work that the listed files make, in bytes. */
  long weight;

  long spilledBytes;

  private final Map<String, SortedSet<String>> codecVersions = new TreeMap<>();

  /** The listing's records are text, so a summary travels among them as text too. */
  String toText() {
    return Base64.getEncoder().encodeToString(Serialization.pack(this));
  }

  static TaskSummary ofText(String text) {
    return Serialization.unpack(Base64.getDecoder().decode(text), TaskSummary.class);
  }

  static String sum(String one, String other) {
    return ofText(one).add(ofText(other)).toText();
  }

  TaskSummary add(TaskSummary other) {
    findings.add(other.findings);
    marks.add(other.marks);
    directories += other.directories;
    weight += other.weight;
    spilledBytes += other.spilledBytes;
    other.codecVersions.forEach((codec, all) -> all.forEach(one -> addCodec(codec, one)));
    return this;
  }

  void addCodec(String codec, String version) {
    codecVersions.computeIfAbsent(codec, name -> new TreeSet<>()).add(version);
  }

  Map<String, String> codecVersions() {
    return Maps.transformValues(codecVersions, all -> String.join(" and ", all));
  }
}
