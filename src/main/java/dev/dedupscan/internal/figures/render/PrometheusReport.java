package dev.dedupscan.internal.figures.render;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableMap;
import dev.dedupscan.internal.core.util.Json;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.report.Change;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportOptions;
import dev.dedupscan.report.VolumeBreakdown;
import dev.dedupscan.report.VolumeBreakdown.Volume;
import java.io.IOException;
import java.io.Writer;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The report as gauges in the text format of Prometheus, for the node exporter's text files. */
public final class PrometheusReport {
  /** Each volume makes eight series on each target, and a server pays for every one. */
  static final int MAX_VOLUMES = 1000;

  private static final Map<String, String> TOTALS =
      ImmutableMap.of(
          "dataBytes", "Scanned bytes without empty space.",
          "storedBytes", "The size after all savings that were measured.",
          "dedupRatio", "Data over its size after dedup alone.",
          "compressionRatio", "Data over its size after compression alone.",
          "reductionRatio", "Data over its stored size.",
          "futureBytes", "The stored size with metadata, after growth.",
          "usableBytes", "The usable capacity to buy.",
          "rawBytes", "The raw capacity to buy.");

  private static final Map<String, String> VOLUMES =
      ImmutableMap.of(
          "bytes", "A volume's size before any saving.",
          "dataBytes", "A volume's size without empty space.",
          "aloneBytes", "A volume's stored size with no other volume.",
          "exclusiveBytes", "What deleting only this volume frees.",
          "attributedBytes", "A volume's share of the stored size.",
          "dedupRatio", "What dedup within a volume gives.",
          "compressionRatio", "What compression alone gives in a volume.",
          "reductionRatio", "A volume's data over its size stored alone.");

  private final Writer out;

  /** The label that keeps the series of several scans on one host apart. */
  private final String scan;

  /** The lines that open the current gauge, until its first sample has been written. */
  private String heading = "";

  private String gauge = "";

  private PrometheusReport(Report report, Writer out) {
    this.out = out;
    List<String> labels =
        report.method().scans().stream().map(Origin::label).distinct().sorted().toList();
    scan = label("scan", Sentences.names(labels));
  }

  public static void write(Report report, ReportOptions options, Writer out) throws IOException {
    PrometheusReport metrics = new PrometheusReport(report, out);
    metrics.state(report);
    // A stopped scan's figures cover some of the data, and would look like a sudden change to an
    // alert.
    if (report.status() != Report.Status.STOPPED) {
      Collection<FigureSet> sets = FigureSet.allOf(report, options);
      metrics.totals(sets);
      metrics.volumes(sets);
    }
  }

  public static void write(Difference difference, Writer out) throws IOException {
    PrometheusReport metrics = new PrometheusReport(difference.newer(), out);
    Map<String, Long> warnings = new LinkedHashMap<>();
    Warning.allOf(difference).forEach(warning -> warnings.put(warning.code(), warning.count()));
    metrics.state("diff_", difference.status(), difference.sampled(), warnings);
    if (difference.status() == Report.Status.STOPPED) {
      return;
    }
    for (Map.Entry<String, String> metric : DiffFigures.KEYS.entrySet()) {
      Map<Map<String, Object>, Object> figures = new LinkedHashMap<>();
      for (Change change : DiffFigures.all(difference)) {
        Object figure = DiffFigures.of(change).get(metric.getKey());
        if (figure != null) {
          figures.put(DiffFigures.labels(change), figure);
        }
      }
      metrics.withBounds("diff_" + metric.getKey(), metric.getValue(), figures);
    }
    metrics.start(
        "diff_volume_addedBytes",
        "What the newer scan adds to each of the 1,000 volumes that grew most.");
    for (Change change : DiffFigures.all(difference)) {
      for (Change.Volume volume : DiffReport.mostChanged(change, MAX_VOLUMES)) {
        metrics.sample(
            with(DiffFigures.labels(change), "volume", volume.name()), volume.addedBytes());
      }
    }
  }

  private void state(
      String prefix, Report.Status ended, boolean sampled, Map<String, Long> warnings)
      throws IOException {
    start(prefix + "status", "1 for how the scan ended. Only a complete one covers all its input.");
    for (Report.Status status : Report.Status.values()) {
      sample(Map.of("status", Sentences.keyword(status)), status == ended ? 1 : 0);
    }
    start(prefix + "sampled", "1 if some figures are estimates.").sample(sampled ? 1 : 0);
    start(prefix + "warnings", "The notes or paths behind each warning.");
    for (Map.Entry<String, Long> warning : warnings.entrySet()) {
      sample(Map.of("code", warning.getKey()), warning.getValue());
    }
  }

  private void state(Report report) throws IOException {
    state("", report.status(), report.sampled(), Warning.counts(report));
    InputSummary input = report.input();
    start("scannedBytes", "All bytes covered, with empty space.").sample(input.bytes());
    start("scannedFiles", "The files, devices and streams read.").sample(input.files());
    start("unreadableBytes", "Bytes lost to read errors.").sample(input.unreadableBytes());
    start("readErrors", "Paths that could not be read in full.").sample(input.errorCount());
    List<Origin> scans = report.method().scans();
    start("startTimeSeconds", "When the earliest scan began, in seconds since 1970.")
        .sample(scans.stream().mapToLong(Origin::startedMillis).min().orElse(0) / 1000);
    start("durationSeconds", "How long the scans ran.")
        .sample(scans.stream().mapToLong(Origin::elapsedMillis).sum() / 1000.0);
  }

  private void totals(Collection<FigureSet> sets) throws IOException {
    for (Map.Entry<String, String> metric : TOTALS.entrySet()) {
      Map<Map<String, Object>, Object> figures = new LinkedHashMap<>();
      for (FigureSet set : sets) {
        Object figure = set.figures().get(metric.getKey());
        if (figure != null) {
          figures.put(set.labels(), figure);
        }
      }
      withBounds(metric.getKey(), metric.getValue(), figures);
    }
  }

  /** A gauge with a figure for each set of labels, and another for the bounds of the estimates. */
  private void withBounds(String key, String help, Map<Map<String, Object>, Object> figures)
      throws IOException {
    start(key, help);
    for (Map.Entry<Map<String, Object>, Object> figure : figures.entrySet()) {
      sample(figure.getKey(), figure.getValue());
    }
    start("interval_" + key, "The 99% bounds of " + gauge + ".");
    for (Map.Entry<Map<String, Object>, Object> figure : figures.entrySet()) {
      List<?> bounds = FigureSet.boundsOf(figure.getValue());
      for (int at = 0; at < bounds.size(); at++) {
        sample(with(figure.getKey(), "bound", at == 0 ? "low" : "high"), bounds.get(at));
      }
    }
  }

  private void volumes(Collection<FigureSet> sets) throws IOException {
    IdentityHashMap<FigureSet, List<Volume>> largest = new IdentityHashMap<>();
    start("omittedVolumes", "The volumes beyond the largest 1,000, which have no series.");
    for (FigureSet set : sets) {
      VolumeBreakdown breakdown = set.volumes();
      if (breakdown != null) {
        largest.put(set, VolumeTable.largest(breakdown, MAX_VOLUMES));
        sample(set.labels(), Math.max(0, breakdown.volumes().size() - MAX_VOLUMES));
      }
    }
    for (Map.Entry<String, String> metric : VOLUMES.entrySet()) {
      start("volume_" + metric.getKey(), metric.getValue());
      for (FigureSet set : sets) {
        for (Volume volume : largest.getOrDefault(set, List.of())) {
          sample(
              with(set.labels(), "volume", volume.name()),
              FigureSet.figuresOf(volume).get(metric.getKey()));
        }
      }
    }
  }

  private static Map<String, Object> with(Map<String, Object> labels, String label, String value) {
    return Json.add(new LinkedHashMap<>(labels), label, value);
  }

  private PrometheusReport start(String key, String help) {
    gauge = "dedupscan_" + snakeCase(key);
    heading = "# HELP " + gauge + " " + help + "\n# TYPE " + gauge + " gauge\n";
    return this;
  }

  private void sample(Number value) throws IOException {
    sample(Map.of(), value);
  }

  private void sample(Map<String, Object> labels, @Nullable Object figure) throws IOException {
    if (figure != null) {
      StringBuilder line = new StringBuilder(heading).append(gauge).append('{').append(scan);
      labels.forEach((key, value) -> line.append(',').append(label(key, value.toString())));
      out.append(line.append("} ").append(FigureSet.valueOf(figure)).append('\n'));
      heading = "";
    }
  }

  /**
   * A backslash is doubled before control characters become escapes, since two names that then read
   * the same would be one series twice, which fails the scrape.
   */
  private static String label(String key, String value) {
    String plain = PlainText.of(value.replace("\\", "\\\\"));
    return snakeCase(key) + "=\"" + plain.replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
  }

  private static String snakeCase(String key) {
    return CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, key);
  }
}
