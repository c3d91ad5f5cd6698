package dev.dedupscan.internal.render;

import com.google.common.base.Splitter;
import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.dedupscan.internal.util.PlainText;
import dev.dedupscan.report.Report;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;

/**
 * The report for spreadsheets: the JSON tree flattened to one row for each value, so that the two
 * formats cannot disagree and the columns never depend on the options.
 */
public final class CsvReport {

  private static final List<String> COLUMNS =
      Splitter.on(',')
          .splitToList(
              "status,sampled,section,blockSize,codec,target,volume,item,figure,value,low,high,text");

  /** The keys that say what an object is about, each with the column that repeats it. */
  private static final Map<String, String> IDENTIFIERS =
      Map.of(
          "status", "status",
          "sampled", "sampled",
          "blockSize", "blockSize",
          "codec", "codec",
          "target", "target",
          "name", "volume",
          "references", "item",
          "path", "item",
          "id", "item");

  /** The objects whose keys are data, and so belong in the item column. */
  private static final Set<String> MAPS =
      Set.of("repeats", "skipped", "parameters", "codecVersions");

  private final StringBuilder out = new StringBuilder();

  private CsvReport() {}

  public static String render(Report report) {
    CsvReport csv = new CsvReport();
    csv.print(COLUMNS);
    csv.object("", new Gson().toJsonTree(JsonReport.tree(report)).getAsJsonObject(), Map.of());
    return csv.out.toString();
  }

  private void object(String section, JsonObject object, Map<String, String> outer) {
    Map<String, String> row = with(outer, "section", section.isEmpty() ? "report" : section);
    IDENTIFIERS.forEach(
        (key, column) -> {
          if (object.has(key)) {
            row.put(column, PlainText.forCsv(object.get(key).getAsString()));
          }
        });
    for (String key : object.keySet()) {
      if (!IDENTIFIERS.containsKey(key) && !key.equals(JsonReport.INTERVALS)) {
        member(section.isEmpty() ? key : section + "." + key, object, key, row);
      }
    }
  }

  private void member(String path, JsonObject owner, String key, Map<String, String> outer) {
    JsonElement value = owner.get(key);
    Map<String, String> row = with(outer, "figure", PlainText.forCsv(key));
    if (value instanceof JsonArray array) {
      for (int at = 0; at < array.size(); at++) {
        if (array.get(at) instanceof JsonObject element) {
          object(path, element, outer);
        } else {
          String item = row.getOrDefault("item", Integer.toString(at + 1));
          value(array.get(at), with(row, "item", item));
        }
      }
    } else if (value instanceof JsonObject map && MAPS.contains(key)) {
      for (String item : map.keySet()) {
        value(map.get(item), with(row, "item", PlainText.forCsv(item)));
      }
    } else if (value instanceof JsonObject inner) {
      object(path, inner, outer);
    } else {
      if (owner.get(JsonReport.INTERVALS) instanceof JsonObject intervals
          && intervals.get(key) instanceof JsonArray bounds) {
        row.put("low", bounds.get(0).getAsString());
        row.put("high", bounds.get(1).getAsString());
      }
      value(value, row);
    }
  }

  private void value(JsonElement value, Map<String, String> place) {
    Map<String, String> row =
        value.getAsJsonPrimitive().isNumber()
            ? with(place, "value", value.getAsString())
            : with(place, "text", PlainText.forCsv(value.getAsString()));
    print(COLUMNS.stream().map(column -> row.getOrDefault(column, "")).toList());
  }

  private void print(List<String> cells) {
    out.append(CSVFormat.RFC4180.format(cells.toArray())).append('\n');
  }

  private static Map<String, String> with(Map<String, String> row, String column, String value) {
    Map<String, String> copy = new HashMap<>(row);
    copy.put(column, value);
    return copy;
  }
}
