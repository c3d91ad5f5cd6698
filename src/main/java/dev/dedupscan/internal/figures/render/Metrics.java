package dev.dedupscan.internal.figures.render;

import com.google.common.base.CaseFormat;
import dev.dedupscan.internal.core.util.Json;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Gauges in the text format of Prometheus, for the node exporter's text files. */
final class Metrics {
  /** Each volume makes eight series on each target, and a server pays for every one. */
  static final int MAX_VOLUMES = 1000;

  private final String prefix;

  /** The label that keeps the series of several scans on one host apart. */
  private final String scan;

  private final List<Gauge> gauges = new ArrayList<>();

  /** One metric, with a figure for each set of labels. It is left out if it has none. */
  record Gauge(String name, String help, Map<Map<String, Object>, Object> samples) {
    Gauge add(Map<String, Object> labels, @Nullable Object figure) {
      if (figure != null) {
        samples.put(labels, figure);
      }
      return this;
    }
  }

  /** Starts with the gauges that say how far the figures can be trusted. */
  Metrics(String prefix, Report report, Report.Status ended, Map<String, Long> warnings) {
    this.prefix = prefix;
    scan =
        label(
            "scan",
            Sentences.names(
                report.method().scans().stream().map(Origin::label).distinct().sorted().toList()));
    Gauge status =
        gauge("status", "1 for how the scan ended. Only a complete one covers all its input.");
    for (Report.Status each : Report.Status.values()) {
      status.add(Map.of("status", Sentences.keyword(each)), each == ended ? 1 : 0);
    }
    add("sampled", "1 if some figures are estimates.", report.sampled() ? 1 : 0);
    Gauge counts = gauge("warnings", "The notes or paths behind each warning.");
    warnings.forEach((code, count) -> counts.add(Map.of("code", code), count));
  }

  Gauge gauge(String key, String help) {
    Gauge gauge = new Gauge("dedupscan_" + snakeCase(prefix + key), help, new LinkedHashMap<>());
    gauges.add(gauge);
    return gauge;
  }

  void add(String key, String help, Number value) {
    gauge(key, help).add(Map.of(), value);
  }

  /** Adds a gauge for each key with its meaning, and another for the bounds of its estimates. */
  void addTotals(Map<String, String> meanings, Collection<FigureSet> sets) {
    meanings.forEach(
        (key, help) -> {
          Gauge totals = gauge(key, help);
          Gauge intervals =
              new Gauge(
                  "dedupscan_interval_" + snakeCase(prefix + key),
                  "The 99% bounds of " + totals.name + ".",
                  new LinkedHashMap<>());
          gauges.add(intervals);
          for (FigureSet set : sets) {
            totals.add(set.labels(), set.figures().get(key));
            List<?> bounds = FigureSet.boundsOf(set.figures().get(key));
            for (int at = 0; at < bounds.size(); at++) {
              intervals.add(with(set.labels(), "bound", at == 0 ? "low" : "high"), bounds.get(at));
            }
          }
        });
  }

  static Map<String, Object> with(Map<String, Object> labels, String label, String value) {
    return Json.add(new LinkedHashMap<>(labels), label, value);
  }

  void write(Writer out) throws IOException {
    for (Gauge gauge : gauges) {
      if (!gauge.samples.isEmpty()) {
        out.write(
            "# HELP " + gauge.name + " " + gauge.help + "\n# TYPE " + gauge.name + " gauge\n");
      }
      for (Map.Entry<Map<String, Object>, Object> sample : gauge.samples.entrySet()) {
        StringBuilder line = new StringBuilder(gauge.name).append('{').append(scan);
        sample
            .getKey()
            .forEach((key, value) -> line.append(',').append(label(key, value.toString())));
        out.append(line.append("} ").append(FigureSet.valueOf(sample.getValue())).append('\n'));
      }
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
