package dev.dedupscan.internal.figures.render;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A heading with a table and the sentences around it, worded once for the terminal and the page.
 *
 * @param lead what stands above the table on a page; it may be empty
 */
record Section(String title, String lead, @Nullable Table table, List<String> remarks) {
  void addTo(TextLayout out) {
    out.gap();
    out.line(title);
    if (table != null) {
      out.table("", table);
    }
    remarks.forEach(remark -> out.paragraph("  ", remark));
  }

  /** Its height on a printed page, in table rows. An interval makes a row higher. */
  double lines() {
    double lines = 2.5 + Page.lines(remarks);
    for (Table.Row row : table == null ? List.<Table.Row>of() : table.rows()) {
      lines += row.cells().stream().anyMatch(Cell::estimated) ? 1.7 : 1;
    }
    return table == null ? lines : lines + 1;
  }
}
