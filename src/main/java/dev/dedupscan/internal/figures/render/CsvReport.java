package dev.dedupscan.internal.figures.render;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.util.PlainText;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;

/**
 * The report for spreadsheets: the JSON tree flattened to one row for each value, so that the two
 * formats cannot disagree and the columns never depend on the options.
 */
final class CsvReport {

  private static final List<String> COLUMNS =
      Splitter.on(',')
          .splitToList(
              "status,sampled,section,blockSize,codec,target,volume,item,figure,value,low,high,text");

  /** The keys that say what an object is about, each with the column that repeats it. */
  private static final Map<String, String> IDENTIFIERS =
      Map.ofEntries(
          Map.entry("status", "status"),
          Map.entry("sampled", "sampled"),
          Map.entry("blockSize", "blockSize"),
          Map.entry("codec", "codec"),
          Map.entry("target", "target"),
          Map.entry("name", "volume"),
          Map.entry("place", "volume"),
          Map.entry("references", "item"),
          Map.entry("path", "item"),
          Map.entry("code", "item"),
          Map.entry("id", "item"));

  /** The objects whose keys are data, and so belong in the item column. */
  private static final Set<String> MAPS =
      Set.of("repeats", "skipped", "parameters", "codecVersions");

  private final Writer out;

  private CsvReport(Writer out) {
    this.out = out;
  }

  public static void write(Map<String, Object> tree, Writer out) throws IOException {
    CsvReport csv = new CsvReport(out);
    print(COLUMNS, out);
    csv.object("", tree, Map.of());
  }

  private void object(String section, Map<?, ?> object, Map<String, String> outer)
      throws IOException {
    Map<String, String> row = with(outer, "section", section.isEmpty() ? "report" : section);
    IDENTIFIERS.forEach(
        (key, column) -> {
          if (object.containsKey(key)) {
            row.put(column, PlainText.forCsv(String.valueOf(object.get(key))));
          }
        });
    for (Object name : object.keySet()) {
      String key = name.toString();
      if (!IDENTIFIERS.containsKey(key) && !key.equals(JsonReport.INTERVALS)) {
        member(section.isEmpty() ? key : section + "." + key, object, key, row);
      }
    }
  }

  private void member(String path, Map<?, ?> owner, String key, Map<String, String> outer)
      throws IOException {
    Object value = Objects.requireNonNull(owner.get(key));
    Map<String, String> row = with(outer, "figure", PlainText.forCsv(key));
    if (value instanceof List<?> list) {
      for (int at = 0; at < list.size(); at++) {
        Object element = list.get(at);
        if (element instanceof Map<?, ?> inner) {
          object(path, inner, outer);
        } else {
          value(element, with(row, "item", row.getOrDefault("item", Integer.toString(at + 1))));
        }
      }
    } else if (value instanceof Map<?, ?> map && MAPS.contains(key)) {
      for (Map.Entry<?, ?> item : map.entrySet()) {
        value(item.getValue(), with(row, "item", PlainText.forCsv(item.getKey().toString())));
      }
    } else if (value instanceof Map<?, ?> inner) {
      object(path, inner, outer);
    } else {
      if (owner.get(JsonReport.INTERVALS) instanceof Map<?, ?> intervals
          && intervals.get(key) instanceof List<?> bounds) {
        row.put("low", bounds.get(0).toString());
        row.put("high", bounds.get(1).toString());
      }
      value(value, row);
    }
  }

  private void value(Object value, Map<String, String> place) throws IOException {
    Map<String, String> row =
        value instanceof Number
            ? with(place, "value", value.toString())
            : with(place, "text", PlainText.forCsv(value.toString()));
    print(Lists.transform(COLUMNS, column -> row.getOrDefault(column, "")), out);
  }

  static void print(List<String> cells, Writer out) throws IOException {
    out.append(CSVFormat.RFC4180.format(cells.toArray())).append('\n');
  }

  private static Map<String, String> with(Map<String, String> row, String column, String value) {
    Map<String, String> copy = new HashMap<>(row);
    copy.put(column, value);
    return copy;
  }
}
