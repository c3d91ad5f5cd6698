package dev.dedupscan.internal.figures.render;

import com.google.common.base.Strings;
import dev.dedupscan.internal.core.util.PlainText;
import java.util.ArrayList;
import java.util.List;

/** Lines, paragraphs and tables for a terminal. All that passes through becomes plain text. */
final class TextLayout {
  private static final int PROSE_WIDTH = 80;
  private static final int MAX_LABEL_WIDTH = 30;
  private static final String INTERVAL_LABEL = "  99% interval";

  private final StringBuilder out = new StringBuilder();

  /** One line, however long, so that a path in it can be copied whole. */
  void line(String text) {
    out.append(PlainText.of(text).stripTrailing()).append('\n');
  }

  /** An empty line, unless at the top or after another. */
  void gap() {
    if (out.length() > 1 && out.charAt(out.length() - 2) != '\n') {
      out.append('\n');
    }
  }

  /** Text broken at spaces, with later lines indented as far as the first one's prefix. */
  void paragraph(String prefix, String text) {
    String plain = PlainText.of(text);
    int room = PROSE_WIDTH - prefix.length();
    String lead = prefix;
    int start = 0;
    while (plain.length() - start > room) {
      int end = breakNear(plain, start, start + room);
      if (end < 0) {
        break;
      }
      line(lead + plain.substring(start, end));
      lead = " ".repeat(prefix.length());
      start = end + 1;
    }
    line(lead + plain.substring(start));
  }

  /** The last space up to the limit that parts no number from its unit, else the next, else -1. */
  private static int breakNear(String text, int start, int limit) {
    for (int at = limit; at > start; at--) {
      if (text.charAt(at) == ' ' && !text.startsWith("iB", at + 2)) {
        return at;
      }
    }
    return text.indexOf(' ', limit);
  }

  /** Labels on the left and figures flush right, with any intervals on a line below them. */
  void table(String indent, Table table) {
    List<List<String>> lines = new ArrayList<>();
    List<String> headings = new ArrayList<>(table.cellHeadings());
    headings.add(0, table.labelHeading());
    if (table.hasHeadings()) {
      lines.add(headings);
    }
    String rowIndent = table.hasHeadings() ? "  " : "";
    for (Table.Row row : table.rows()) {
      List<String> values = new ArrayList<>(List.of(rowIndent + row.label()));
      List<String> intervals = new ArrayList<>(List.of(rowIndent + INTERVAL_LABEL));
      boolean estimated = false;
      for (Cell cell : row.cells()) {
        values.add(cell.text());
        intervals.add(cell.interval());
        estimated |= cell.estimated();
      }
      lines.add(values);
      if (estimated) {
        lines.add(intervals);
      }
    }
    // A table without headings has one figure a row, and so room for any label.
    int labelLimit = table.hasHeadings() ? MAX_LABEL_WIDTH : 2 * MAX_LABEL_WIDTH;
    int[] widths = new int[headings.size()];
    for (List<String> cells : lines) {
      for (int at = 0; at < widths.length; at++) {
        int width = cells.get(at).length();
        widths[at] = at == 0 && width > labelLimit ? widths[at] : Math.max(widths[at], width);
      }
    }
    for (List<String> cells : lines) {
      tableLine(indent, cells, widths);
    }
  }

  private void tableLine(String indent, List<String> cells, int[] widths) {
    String label = cells.get(0);
    if (label.length() > widths[0]) {
      line(indent + label);
      label = "";
    }
    StringBuilder line = new StringBuilder(indent).append(Strings.padEnd(label, widths[0], ' '));
    for (int at = 1; at < widths.length; at++) {
      line.append(right(cells.get(at), widths[at] + 2));
    }
    line(line.toString());
  }

  /** Keeps a space before a text that overflows, so that columns never run together. */
  static String right(String text, int width) {
    return " ".repeat(Math.max(1, width - text.length())) + text;
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
