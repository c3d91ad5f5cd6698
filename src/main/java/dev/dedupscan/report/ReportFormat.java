package dev.dedupscan.report;

import com.google.common.base.Throwables;
import dev.dedupscan.internal.figures.render.CsvReport;
import dev.dedupscan.internal.figures.render.DiffFigures;
import dev.dedupscan.internal.figures.render.DiffReport;
import dev.dedupscan.internal.figures.render.HtmlReport;
import dev.dedupscan.internal.figures.render.JsonReport;
import dev.dedupscan.internal.figures.render.PrometheusReport;
import dev.dedupscan.internal.figures.render.TextReport;
import dev.dedupscan.internal.figures.render.WideCsvReport;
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
  HTML,
  /** For monitoring: gauges in the text format of Prometheus, without timestamps. */
  PROMETHEUS,
  /** For spreadsheets: a row for each volume and target, with a column for each figure. */
  CSV_WIDE;

  /** The whole report, ending in a line feed, to be stored as UTF-8. */
  public String render(Report report) {
    return render(report, ReportOptions.DEFAULT);
  }

  /** The report with a title, a capacity plan or less detail. */
  public String render(Report report, ReportOptions options) {
    return collect(out -> write(report, options, out));
  }

  /** What changed between two scans. */
  public String render(Difference difference) {
    return collect(out -> write(difference, ReportOptions.DEFAULT, out));
  }

  private static String collect(Writing writing) {
    StringWriter text = new StringWriter();
    try {
      writing.to(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /**
   * The whole report, without holding it all in memory. The writer is neither flushed nor closed.
   */
  public void write(Report report, Writer out) throws IOException {
    write(report, ReportOptions.DEFAULT, out);
  }

  /** The same with a title, a capacity plan or less detail. */
  public void write(Report report, ReportOptions options, Writer writer) throws IOException {
    unwrapping(
        writer,
        out -> {
          switch (this) {
            case TEXT -> out.write(TextReport.render(report, options));
            case JSON -> JsonReport.write(JsonReport.tree(report, options), out);
            case CSV -> CsvReport.write(JsonReport.tree(report, options), out);
            case HTML -> HtmlReport.write(report, options, out);
            case PROMETHEUS -> PrometheusReport.write(report, options, out);
            case CSV_WIDE -> WideCsvReport.write(report, options, out);
          }
        });
  }

  /**
   * Writes what changed between two scans. Of the options, only the title and the details count.
   */
  public void write(Difference difference, ReportOptions options, Writer writer)
      throws IOException {
    unwrapping(
        writer,
        out -> {
          switch (this) {
            case TEXT -> out.write(new DiffReport(difference, options).text());
            case JSON -> JsonReport.write(DiffFigures.tree(difference, options), out);
            case CSV -> CsvReport.write(DiffFigures.tree(difference, options), out);
            case HTML -> new DiffReport(difference, options).writePage(out);
            case PROMETHEUS -> PrometheusReport.write(difference, out);
            case CSV_WIDE -> DiffFigures.writeWide(difference, out);
          }
        });
  }

  private interface Writing {
    void to(Writer out) throws IOException;
  }

  private static void unwrapping(Writer out, Writing writing) throws IOException {
    try {
      writing.to(out);
    } catch (RuntimeException e) {
      // Gson and JMustache wrap the writer's failures.
      Throwables.throwIfInstanceOf(Objects.requireNonNullElse(e.getCause(), e), IOException.class);
      throw e;
    }
  }
}
