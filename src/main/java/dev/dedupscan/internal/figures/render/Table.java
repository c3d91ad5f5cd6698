package dev.dedupscan.internal.figures.render;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.util.PlainText;
import java.util.ArrayList;
import java.util.List;

/** Labelled rows of figures, worded once for both the terminal and the page. */
final class Table {
  private final List<String> headings;
  private final List<Row> rows = new ArrayList<>();

  /** The first heading is that of the labels. */
  Table(String... headings) {
    this.headings = new ArrayList<>(Lists.transform(List.of(headings), PlainText::of));
  }

  /** Adds a row; cells left out at its end are blank. */
  void add(String label, Cell... cells) {
    List<Cell> padded = new ArrayList<>(List.of(cells));
    while (padded.size() < headings.size() - 1) {
      padded.add(Cell.BLANK);
    }
    rows.add(new Row(PlainText.of(label), padded));
  }

  /** Drops each column in which nothing was computed. */
  Table trimmed() {
    for (int column = headings.size() - 2; column >= 0; column--) {
      int at = column;
      if (rows.stream().allMatch(row -> row.cells().get(at).text().isEmpty())) {
        headings.remove(at + 1);
        rows.forEach(row -> row.cells().remove(at));
      }
    }
    return this;
  }

  /** For a table whose title stands above it. */
  Table withoutTitle() {
    headings.set(0, "");
    return this;
  }

  boolean hasHeadings() {
    return !String.join("", headings).isEmpty();
  }

  String labelHeading() {
    return headings.get(0);
  }

  List<String> cellHeadings() {
    return headings.subList(1, headings.size());
  }

  List<Row> rows() {
    return rows;
  }

  record Row(String label, List<Cell> cells) {}
}
