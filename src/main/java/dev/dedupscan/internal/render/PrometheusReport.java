package dev.dedupscan.internal.render;

import com.google.common.base.CaseFormat;
import com.google.common.collect.ImmutableMap;
import dev.dedupscan.internal.util.Json;
import dev.dedupscan.internal.util.PlainText;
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
    Collection<FigureSet> sets = FigureSet.allOf(report, options);
    metrics.state(report);
    metrics.totals(sets);
    metrics.volumes(sets);
  }

  private void state(Report report) throws IOException {
    start("status", "1 for how the scan ended. Only a complete one covers all its input.");
    for (Report.Status status : Report.Status.values()) {
      sample(Map.of("status", Sentences.keyword(status)), status == report.status() ? 1 : 0);
    }
    start("sampled", "1 if some figures are estimates.").sample(report.sampled() ? 1 : 0);
    start("warnings", "The notes or paths behind each warning.");
    for (Map.Entry<String, Long> warning : Warning.counts(report).entrySet()) {
      sample(Map.of("code", warning.getKey()), warning.getValue());
    }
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
      start(metric.getKey(), metric.getValue());
      for (FigureSet set : sets) {
        sample(set.labels(), set.figures().get(metric.getKey()));
      }
      start("interval_" + metric.getKey(), "The 99% bounds of " + gauge + ".");
      for (FigureSet set : sets) {
        List<?> bounds = FigureSet.boundsOf(set.figures().get(metric.getKey()));
        for (int at = 0; at < bounds.size(); at++) {
          sample(with(set, "bound", at == 0 ? "low" : "high"), bounds.get(at));
        }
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
              with(set, "volume", volume.name()), FigureSet.figuresOf(volume).get(metric.getKey()));
        }
      }
    }
  }

  private static Map<String, Object> with(FigureSet set, String label, String value) {
    return Json.add(new LinkedHashMap<>(set.labels()), label, value);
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
