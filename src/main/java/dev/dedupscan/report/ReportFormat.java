package dev.dedupscan.report;

import com.google.common.base.Throwables;
import dev.dedupscan.internal.render.CsvReport;
import dev.dedupscan.internal.render.HtmlReport;
import dev.dedupscan.internal.render.JsonReport;
import dev.dedupscan.internal.render.TextReport;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Objects;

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
    StringWriter text = new StringWriter();
    try {
      write(report, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /** The same, without holding it all in memory. The writer is neither flushed nor closed. */
  public void write(Report report, Writer out) throws IOException {
    try {
      switch (this) {
        case TEXT -> out.write(TextReport.render(report));
        case JSON -> JsonReport.write(report, out);
        case CSV -> CsvReport.write(report, out);
        case HTML -> HtmlReport.write(report, out);
      }
    } catch (RuntimeException e) {
      // Gson and JMustache wrap the writer's failures.
      Throwables.throwIfInstanceOf(Objects.requireNonNullElse(e.getCause(), e), IOException.class);
      throw e;
    }
  }
}
