package dev.dedupscan.report;

import dev.dedupscan.internal.figures.render.Document;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.io.Writer;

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

  /** Where the duplicates are. */
  public String render(Duplicates duplicates) {
    return collect(out -> write(duplicates, ReportOptions.DEFAULT, out));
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
    Document.of(report, options).write(this, writer);
  }

  /**
   * Writes what changed between two scans. A sizing plans for the retained copies, or else for both
   * scans.
   */
  public void write(Difference difference, ReportOptions options, Writer writer)
      throws IOException {
    Document.of(difference, options).write(this, writer);
  }

  /** Writes where the duplicates are. Both kinds of CSV have a row for each path. */
  public void write(Duplicates duplicates, ReportOptions options, Writer writer)
      throws IOException {
    Document.of(duplicates, options).write(this, writer);
  }

  private interface Writing {
    void to(Writer out) throws IOException;
  }
}
