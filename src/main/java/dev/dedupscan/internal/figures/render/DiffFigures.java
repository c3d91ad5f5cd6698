package dev.dedupscan.internal.figures.render;

import static com.google.common.collect.Lists.transform;
import static dev.dedupscan.internal.core.util.Json.object;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.dedupscan.internal.core.util.Json;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.report.Change;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportOptions;
import dev.dedupscan.report.TargetResult;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The figures of a {@link Difference} by their keys, for the formats that programs read. */
public final class DiffFigures {
  /** Every figure that a change can have, with its meaning. */
  static final Map<String, String> KEYS =
      ImmutableMap.of(
          "oldBytes", "The older scan by itself.",
          "newBytes", "The newer scan by itself.",
          "bothBytes", "Both scans together.",
          "keptBytes", "What both scans have.",
          "addedBytes", "What the newer scan adds.",
          "removedBytes", "What only the older scan has.",
          "addedBytesPerDay", "The added bytes over the days between the scans.",
          "removedBytesPerDay", "The removed bytes over the days between the scans.",
          "retainedBytes", "The projected size of the retained copies.",
          "snapshotBytes", "What a snapshot of the older data holds beside the newer.");

  private DiffFigures() {}

  static Iterable<Change> all(Difference difference) {
    return Iterables.concat(difference.results(), difference.targets());
  }

  static Map<String, Object> labels(Change change) {
    TargetResult target = change.target();
    return target == null
        ? object("blockSize", change.blockSize())
        : object("target", target.target());
  }

  static Map<String, Object> of(Change change) {
    return object(
        "oldBytes", change.oldBytes(),
        "newBytes", change.newBytes(),
        "bothBytes", change.bothBytes(),
        "keptBytes", change.keptBytes(),
        "addedBytes", change.addedBytes(),
        "removedBytes", change.removedBytes(),
        "addedBytesPerDay", change.addedBytesPerDay(),
        "removedBytesPerDay", change.removedBytesPerDay(),
        "retainedBytes", change.retainedBytes(),
        "snapshotBytes", change.snapshotBytes());
  }

  static Map<String, Object> of(Change.Volume volume, @Nullable Double days) {
    return object(
        "oldBytes", volume.oldBytes(),
        "newBytes", volume.newBytes(),
        "bothBytes", volume.bothBytes(),
        "keptBytes", volume.keptBytes(),
        "addedBytes", volume.addedBytes(),
        "removedBytes", volume.removedBytes(),
        "addedBytesPerDay", days == null ? null : Math.round(volume.addedBytes() / days),
        "removedBytesPerDay", days == null ? null : Math.round(volume.removedBytes() / days));
  }

  /** The JSON report. Its lists are views, so volumes are written one at a time. */
  public static Map<String, Object> tree(Difference difference, ReportOptions options) {
    return object(
        "schema", JsonReport.SCHEMA,
        "title", options.title(),
        "status", Sentences.keyword(difference.status()),
        "sampled", difference.sampled(),
        "warnings", transform(Warning.allOf(difference), JsonReport::warning),
        "days", difference.days(),
        "keep", difference.keep() == 0 ? null : difference.keep(),
        "results", transform(difference.results(), change -> change(change, difference)),
        "targets", transform(difference.targets(), change -> change(change, difference)),
        "addedVolumes", difference.addedVolumes(),
        "removedVolumes", difference.removedVolumes(),
        "notes", DiffReport.notes(difference),
        "old", side(difference.older()),
        "new", side(difference.newer()));
  }

  private static Object change(Change change, Difference difference) {
    Map<String, Object> json = labels(change);
    TargetResult target = change.target();
    if (target != null) {
      Json.add(json, "parameters", target.parameters(), "trust", Sentences.keyword(target.trust()));
    }
    json.putAll(of(change));
    JsonReport.withIntervals(json);
    return Json.add(
        json,
        "snapshotIsFloor",
        change.snapshotBytes() == null ? null : change.snapshotIsFloor(),
        "volumes",
        change.volumes().isEmpty()
            ? null
            : transform(change.volumes(), volume -> volume(volume, difference)));
  }

  private static Object volume(Change.Volume volume, Difference difference) {
    Map<String, Object> json = object("name", volume.name());
    json.putAll(of(volume, difference.days()));
    return json;
  }

  private static Object side(Report scan) {
    return object(
        "files",
        scan.input().files(),
        "bytes",
        scan.input().bytes(),
        "scans",
        transform(scan.method().scans(), JsonReport::scan));
  }

  /** A row for each block size and target, followed by one for each of its volumes. */
  public static void writeWide(Difference difference, Writer out) throws IOException {
    List<String> columns =
        new ArrayList<>(List.of("status", "sampled", "warnings", "blockSize", "target", "volume"));
    columns.addAll(KEYS.keySet());
    KEYS.keySet()
        .forEach(
            key ->
                columns.addAll(
                    difference.sampled() ? List.of(key + "Low", key + "High") : List.of()));
    CsvReport.print(columns, out);
    String warnings = String.join(" ", transform(Warning.allOf(difference), Warning::code));
    for (Change change : all(difference)) {
      Map<String, Object> row =
          Json.add(
              labels(change),
              "status",
              Sentences.keyword(difference.status()),
              "sampled",
              difference.sampled(),
              "warnings",
              warnings);
      printRow(columns, row, of(change), out);
      for (Change.Volume volume : change.volumes()) {
        printRow(
            columns, Json.add(row, "volume", volume.name()), of(volume, difference.days()), out);
      }
    }
  }

  private static void printRow(
      List<String> columns, Map<String, Object> labels, Map<String, Object> figures, Writer out)
      throws IOException {
    Map<String, String> cells =
        new HashMap<>(Maps.transformValues(labels, label -> PlainText.forCsv(label.toString())));
    figures.forEach(
        (key, figure) -> {
          cells.put(key, FigureSet.valueOf(figure).toString());
          List<?> bounds = FigureSet.boundsOf(figure);
          for (int at = 0; at < bounds.size(); at++) {
            cells.put(key + (at == 0 ? "Low" : "High"), bounds.get(at).toString());
          }
        });
    CsvReport.print(transform(columns, column -> cells.getOrDefault(column, "")), out);
  }
}
