package dev.dedupscan.internal.figures.render;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.util.Json;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.report.Report;
import java.io.IOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * The wide CSV: a table to read or chart as it is.
 *
 * @param bounded the columns that can be estimates, whose bounds come last
 * @param rows each holds a {@link Figure}, a {@link Ratio} or a plain value for some of the columns
 */
record FigureTable(
    List<String> columns, Collection<String> bounded, Iterable<Map<String, Object>> rows) {
  void write(Writer out) throws IOException {
    List<String> headings = new ArrayList<>(columns);
    bounded.forEach(column -> Collections.addAll(headings, column + "Low", column + "High"));
    CsvReport.print(headings, out);
    for (Map<String, Object> row : rows) {
      List<String> cells = new ArrayList<>();
      for (String column : columns) {
        Object value = FigureSet.valueOf(row.getOrDefault(column, ""));
        cells.add(value instanceof String text ? PlainText.forCsv(text) : value.toString());
      }
      for (String column : bounded) {
        List<?> bounds = FigureSet.boundsOf(row.get(column));
        cells.addAll(
            bounds.isEmpty() ? List.of("", "") : Lists.transform(bounds, Object::toString));
      }
      CsvReport.print(cells, out);
    }
  }

  /** The cells that every row starts with. */
  static Map<String, Object> state(
      Report.Status status, boolean sampled, Collection<String> warnings) {
    return Json.object(
        "status",
        Sentences.keyword(status),
        "sampled",
        sampled,
        "warnings",
        String.join(" ", warnings));
  }
}
