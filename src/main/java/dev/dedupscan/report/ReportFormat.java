package dev.dedupscan.report;

import dev.dedupscan.internal.render.CsvReport;
import dev.dedupscan.internal.render.HtmlReport;
import dev.dedupscan.internal.render.JsonReport;
import dev.dedupscan.internal.render.TextReport;

/** The ways to write a {@link Report}. Each is thread-safe and the same in every locale. */
public enum ReportFormat {
  /** For a person at a terminal. Long lists are cut short, and say so. */
  TEXT,
  /** For programs: every figure, in ASCII. */
  JSON,
  /** For spreadsheets: one table with a row for each figure. */
  CSV,
  /** One self-contained page with charts. */
  HTML;

  /** The whole report, ending in a line feed, to be stored as UTF-8. */
  public String render(Report report) {
    return switch (this) {
      case TEXT -> TextReport.render(report);
      case JSON -> JsonReport.render(report);
      case CSV -> CsvReport.render(report);
      case HTML -> HtmlReport.render(report);
    };
  }
}
