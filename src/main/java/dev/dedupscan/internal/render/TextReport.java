package dev.dedupscan.internal.render;

import static dev.dedupscan.internal.render.Sentences.first;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The report for a terminal: warnings, the answer, then ever finer detail. */
public final class TextReport {
  private static final int VOLUMES_SHOWN = 20;
  private static final int ITEMS_SHOWN = 10;
  private static final int BAR_WIDTH = 30;

  private final Report report;
  private final TextLayout out = new TextLayout();

  private TextReport(Report report) {
    this.report = report;
  }

  public static String render(Report report) {
    TextReport text = new TextReport(report);
    text.answer();
    text.overview();
    for (TargetResult target : report.targets()) {
      text.target(target);
    }
    for (BlockSizeResult result : report.results()) {
      text.volumes("", "Volumes (" + Combination.first(result).name() + ")", result.volumes());
    }
    text.disks();
    text.blocks();
    text.input();
    text.method();
    return text.out.toString();
  }

  private void answer() {
    for (Warning warning : Warning.allOf(report)) {
      for (int i = 0; i < warning.paragraphs().size(); i++) {
        out.paragraph(i == 0 ? "" : "  ", warning.paragraphs().get(i));
      }
    }
    out.gap();
    out.paragraph("", Sentences.scanned(report));
    Answer answer = Answer.of(report);
    if (answer != null) {
      out.gap();
      out.paragraph("", answer.setting() + ":");
      out.paragraph("  ", answer.sentence());
      String removal = answer.removal();
      if (removal != null) {
        out.paragraph("  ", removal);
      }
      for (String shared : Sentences.alreadyShared(report.input())) {
        out.paragraph("  ", shared);
      }
    }
  }

  private void overview() {
    if (!report.targets().isEmpty()) {
      table(ReportTables.targets(report));
    }
    List<Combination> combinations = Combination.allOf(report);
    if (!combinations.isEmpty() && report.input().bytes() > 0) {
      table(ReportTables.savings(report, combinations.get(0)));
      if (combinations.size() > 1) {
        table(ReportTables.comparison(combinations));
      }
    }
  }

  private void table(Table table) {
    out.gap();
    out.table("", table);
  }

  private void target(TargetResult target) {
    out.gap();
    out.line("Target " + target.target());
    out.table("  ", ReportTables.details(report, target));
    out.paragraph("  ", Sentences.trust(target));
    if (!target.parameters().isEmpty()) {
      out.paragraph("  Parameters: ", Sentences.parameters(target));
    }
    for (String assumption : target.assumptions()) {
      out.paragraph("  - ", assumption);
    }
    if (!target.histogram().isEmpty()) {
      out.gap();
      out.line("  Simulated DDT histogram:");
      for (String line : ZdbHistogram.lines(target.histogram())) {
        out.line("  " + line);
      }
    }
    volumes("  ", "Volumes on " + target.target(), target.volumes());
  }

  /** Names come last, where neither their length nor their script can upset the columns. */
  private void volumes(String indent, String title, @Nullable VolumeBreakdown breakdown) {
    if (breakdown == null) {
      return;
    }
    out.gap();
    out.line(indent + title);
    out.line(indent + volumeLine("Volume", "Size", "Data", "Alone", "Ratio", "Exclusive", "Share"));
    List<VolumeBreakdown.Volume> volumes = breakdown.volumes();
    for (VolumeTable.Row row :
        VolumeTable.largest(breakdown, new BaseVolumes(report), VOLUMES_SHOWN)) {
      List<String> figures = Lists.transform(row.values(), VolumeTable.Value::text);
      out.line(indent + volumeLine(row.name(), figures.toArray(new String[0])));
    }
    String inner = indent + "  ";
    if (volumes.size() > VOLUMES_SHOWN) {
      String more = Numbers.count(volumes.size() - VOLUMES_SHOWN);
      out.line(inner + "... and " + more + " more, none larger; JSON and CSV list them all.");
    }
    out.line(inner + Sentences.shared(breakdown));
    if (breakdown.without() != null) {
      out.paragraph(inner, Sentences.removal(breakdown.without()));
    }
    out.paragraph(inner, Sentences.VOLUME_LEGEND);
  }

  private static String volumeLine(String name, String... figures) {
    StringBuilder line = new StringBuilder();
    for (String figure : figures) {
      line.append(TextLayout.right(figure, 10));
    }
    return line + "  " + name;
  }

  private void disks() {
    DiskTable disks = DiskTable.of(report.input().disks(), VOLUMES_SHOWN);
    if (disks != null) {
      table(disks.table());
      if (!disks.footnote().isEmpty()) {
        out.paragraph("  ", disks.footnote());
      }
    }
  }

  private void blocks() {
    if (!report.results().isEmpty() && report.input().bytes() > 0) {
      table(ReportTables.blocks(report));
    }
    distributions(
        "How often blocks repeat", "Copies", "non-empty blocks", Distribution.repeats(report));
    distributions(
        "How well blocks compress",
        "Shrunk to",
        "distinct blocks",
        Distribution.compressibility(report));
  }

  private void distributions(String title, String classes, String whole, List<Distribution> all) {
    if (all.isEmpty()) {
      return;
    }
    out.gap();
    if (all.size() == 1) {
      out.line(title + " (share of all " + whole + ")");
      out.line(barLine(classes, "Distinct blocks", "Share", 0));
      for (Distribution.Bar bar : all.get(0).bars()) {
        if (bar.blocks() > 0) {
          String blocks = Numbers.count(bar.blocks());
          out.line(barLine(bar.label(), blocks, Numbers.percent(bar.share()), bar.share()));
        }
      }
      return;
    }
    out.line(title + " (share of all " + whole + ")");
    List<String> headings = new ArrayList<>(List.of(classes));
    for (Distribution.Bar bar : all.get(0).bars()) {
      // Ten ranges of percentages would not fit, so each goes by its upper end.
      String label = bar.label();
      headings.add(label.endsWith("%") ? label.substring(label.indexOf('-') + 1) : label);
    }
    Table table = new Table(headings.toArray(new String[0]));
    for (Distribution distribution : all) {
      Cell[] cells = new Cell[distribution.bars().size()];
      for (int at = 0; at < cells.length; at++) {
        cells[at] = Cell.of(Numbers.percent(distribution.bars().get(at).share()));
      }
      table.add(distribution.title(), cells);
    }
    out.table("  ", table);
  }

  private static String barLine(String label, String blocks, String percent, double share) {
    return Strings.padEnd("  " + label, 11, ' ')
        + TextLayout.right(blocks, 17)
        + TextLayout.right(percent, 11)
        + "  "
        + "#".repeat((int) Math.round(share * BAR_WIDTH));
  }

  private void input() {
    InputSummary input = report.input();
    problems(Sentences.errors(input), input.errorCount(), input.errors());
    problems(Sentences.changed(input), input.changedCount(), input.changed());
    List<String> notes = Sentences.notes(report, ITEMS_SHOWN);
    if (!notes.isEmpty()) {
      out.gap();
      out.line("Notes");
      for (String note : notes) {
        out.paragraph("  - ", note);
      }
    }
  }

  private void problems(String title, long count, List<InputSummary.Problem> problems) {
    if (count == 0) {
      return;
    }
    out.gap();
    out.line(title);
    List<InputSummary.Problem> shown = first(problems, ITEMS_SHOWN);
    for (InputSummary.Problem problem : shown) {
      out.line("  " + problem.path() + ": " + problem.message());
    }
    if (count > shown.size()) {
      String more = "  ... and " + Numbers.count(count - shown.size()) + " more";
      String elsewhere = "; JSON, CSV and HTML list " + problems.size() + " in all";
      out.line(more + (problems.size() > shown.size() ? elsewhere : "") + ".");
    }
  }

  private void method() {
    out.gap();
    out.paragraph("", "Measured by " + Sentences.method(report));
    List<Origin> scans = report.method().scans();
    for (Origin scan : first(scans, ITEMS_SHOWN)) {
      out.paragraph("  ", Sentences.origin(scan));
      out.paragraph("    ", Sentences.speed(scan));
      if (!scan.codecVersions().isEmpty()) {
        out.paragraph("    ", Sentences.codecVersions(scan));
      }
    }
    if (scans.size() > ITEMS_SHOWN) {
      out.line("  ... and " + Numbers.count(scans.size() - ITEMS_SHOWN, "more scan") + ".");
    }
  }
}
