package dev.dedupscan.internal.figures.render;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.util.Json;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportOptions;
import dev.dedupscan.report.VolumeBreakdown;
import java.io.IOException;
import java.io.Writer;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The report as a table to read or chart as it is: a row for each volume and target. */
public final class WideCsvReport {
  private static final List<String> PLAN = List.of("futureBytes", "usableBytes", "rawBytes");
  private static final List<String> COLUMNS =
      Splitter.on(',')
          .splitToList(
              "status,sampled,warnings,target,blockSize,codec,volume,bytes,dataBytes,storedBytes,"
                  + "aloneBytes,exclusiveBytes,attributedBytes,dedupRatio,compressionRatio,"
                  + "reductionRatio,futureBytes,usableBytes,rawBytes,protection");

  /** The columns that can be estimates, whose bounds come last. */
  private static final List<String> BOUNDED =
      Splitter.on(',')
          .splitToList(
              "dataBytes,storedBytes,dedupRatio,compressionRatio,reductionRatio,futureBytes,"
                  + "usableBytes,rawBytes");

  private WideCsvReport() {}

  public static void write(Report report, ReportOptions options, Writer out) throws IOException {
    List<String> headings = new ArrayList<>(COLUMNS);
    BOUNDED.forEach(column -> Collections.addAll(headings, column + "Low", column + "High"));
    CsvReport.print(headings, out);
    Map<String, Object> common =
        Json.object(
            "status", Sentences.keyword(report.status()),
            "sampled", report.sampled(),
            "warnings", String.join(" ", Warning.counts(report).keySet()),
            "bytes", report.input().bytes());
    Collection<FigureSet> sets = FigureSet.allOf(report, options);
    if (sets.isEmpty()) {
      print(common, out);
    }
    for (FigureSet set : sets) {
      Map<String, Object> row = new HashMap<>(common);
      row.putAll(set.labels());
      Json.add(row, "protection", set.figures().get("protection"));
      VolumeBreakdown breakdown = set.volumes();
      if (breakdown == null || breakdown.volumes().isEmpty()) {
        row.putAll(set.figures());
        print(row, out);
      } else {
        printVolumes(breakdown.volumes(), set, row, out);
      }
    }
  }

  /** There is no row for the total, which a sum over a column would count twice. */
  private static void printVolumes(
      List<VolumeBreakdown.Volume> volumes, FigureSet set, Map<String, Object> common, Writer out)
      throws IOException {
    long total = volumes.stream().mapToLong(VolumeBreakdown.Volume::attributedBytes).sum();
    for (VolumeBreakdown.Volume volume : volumes) {
      Map<String, Object> row = Json.add(new HashMap<>(common), "volume", volume.name());
      row.putAll(FigureSet.figuresOf(volume));
      for (String key : PLAN) {
        if (set.figures().get(key) instanceof Figure whole && total > 0) {
          row.put(
              key,
              Sizes.scale(whole.value(), volume.attributedBytes(), total, RoundingMode.HALF_EVEN));
        }
      }
      print(row, out);
    }
  }

  private static void print(Map<String, Object> row, Writer out) throws IOException {
    List<String> cells = new ArrayList<>();
    for (String column : COLUMNS) {
      Object value = FigureSet.valueOf(row.getOrDefault(column, ""));
      cells.add(value instanceof String text ? PlainText.forCsv(text) : value.toString());
    }
    for (String column : BOUNDED) {
      List<?> bounds = FigureSet.boundsOf(row.get(column));
      cells.addAll(bounds.isEmpty() ? List.of("", "") : Lists.transform(bounds, Object::toString));
    }
    CsvReport.print(cells, out);
  }
}
