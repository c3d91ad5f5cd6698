package dev.dedupscan.internal.figures.render;

import com.google.common.base.Throwables;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.Duplicates;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import dev.dedupscan.report.ReportOptions;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A report, a diff or a list of duplicates, in the shapes that the formats write. The code that
 * writes a format knows only this. Each shape is made when it is asked for.
 */
public abstract sealed class Document permits ReportDocument, DiffDocument, DuplicatesDocument {
  final ReportOptions options;
  final List<Warning> warnings;

  Document(ReportOptions options, List<Warning> warnings) {
    this.options = options;
    this.warnings = warnings;
  }

  public static Document of(Report report, ReportOptions options) {
    return new ReportDocument(report, options);
  }

  public static Document of(Difference difference, ReportOptions options) {
    return new DiffDocument(difference, options);
  }

  public static Document of(Duplicates duplicates, ReportOptions options) {
    return new DuplicatesDocument(duplicates, options);
  }

  /** Adds what follows the title and the warnings in a terminal. */
  abstract void addText(TextLayout out);

  abstract Page page();

  /**
   * Every figure, for JSON and the long CSV. Its lists are views, so volumes are written one at a
   * time.
   */
  abstract Map<String, Object> tree();

  abstract FigureTable table();

  abstract Metrics metrics();

  void writeCsv(Writer out) throws IOException {
    CsvReport.write(tree(), out);
  }

  public void write(ReportFormat format, Writer out) throws IOException {
    try {
      switch (format) {
        case TEXT -> out.write(text());
        case HTML -> page().write(options.title(), warnings, out);
        case JSON -> JsonReport.write(tree(), out);
        case CSV -> writeCsv(out);
        case CSV_WIDE -> table().write(out);
        case PROMETHEUS -> metrics().write(out);
      }
    } catch (RuntimeException e) {
      // Gson and JMustache wrap the writer's failures.
      Throwables.throwIfInstanceOf(Objects.requireNonNullElse(e.getCause(), e), IOException.class);
      throw e;
    }
  }

  private String text() {
    TextLayout out = new TextLayout();
    String title = options.title();
    if (title != null) {
      out.line(title);
      out.gap();
    }
    for (Warning warning : warnings) {
      for (int i = 0; i < warning.paragraphs().size(); i++) {
        out.paragraph(i == 0 ? "" : "  ", warning.paragraphs().get(i));
      }
    }
    out.gap();
    addText(out);
    return out.toString().stripTrailing() + "\n";
  }

  /**
   * The warnings that someone has to act on, without those whose notes have all been shown. A
   * sample or a target was asked for, and live files always change.
   */
  public List<String> needingAttention(Predicate<String> shown) {
    return warnings.stream()
        .filter(
            warning -> !Set.of("estimate", "best-case", "files-changed").contains(warning.code()))
        .filter(
            warning ->
                !warning.paragraphs().stream()
                    .allMatch(note -> shown.test(note.replaceFirst("^WARNING: ", ""))))
        .map(Warning::message)
        .toList();
  }
}
