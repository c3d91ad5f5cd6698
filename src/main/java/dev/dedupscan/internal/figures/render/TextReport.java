package dev.dedupscan.internal.figures.render;

import static dev.dedupscan.internal.figures.render.Sentences.first;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportOptions;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The report for a terminal: warnings and the answer on one screen, then ever finer detail. */
final class TextReport {
  private static final int VOLUMES_SHOWN = 20;
  private static final int ITEMS_SHOWN = 10;
  private static final int BAR_WIDTH = 30;
  private static final int VOLUMES_AT_FIRST = 6;
  private static final int ERRORS_AT_FIRST = 3;
  private static final int[] VOLUME_WIDTHS = {10, 10, 10, 7, 9, 7, 10, 10};

  private final Report report;
  private final TextLayout out;

  private final Overview overview;

  private TextReport(Report report, ReportOptions options, TextLayout out) {
    this.out = out;
    this.report = report;
    overview = Overview.of(report, options);
  }

  static void add(Report report, ReportOptions options, TextLayout out) {
    TextReport text = new TextReport(report, options, out);
    text.answer();
    text.purchase();
    text.comparisons(options.details());
    DiffReport.of(report, options, false).forEach(section -> section.addTo(out));
    if (options.details()) {
      text.details();
    } else {
      text.summary();
    }
  }

  private void details() {
    highlights();
    overview.targets().forEach(this::target);
    for (BlockSizeResult result : report.results()) {
      volumes("", "Volumes (" + Combination.first(result).name() + ")", result.volumes());
    }
    disks();
    blocks();
    InputSummary input = report.input();
    problems(Sentences.errors(input), input.errorCount(), input.errors(), ITEMS_SHOWN);
    problems(Sentences.changed(input), input.changedCount(), input.changed(), ITEMS_SHOWN);
    notes(Sentences.notes(report, ITEMS_SHOWN));
    method();
  }

  private void summary() {
    Answer answer = overview.answer();
    VolumeBreakdown volumes = answer == null ? null : answer.volumes();
    if (volumes != null) {
      out.gap();
      volumeRows("", volumes, VOLUMES_AT_FIRST);
    }
    highlights();
    InputSummary input = report.input();
    problems(Sentences.errors(input), input.errorCount(), input.errors(), ERRORS_AT_FIRST);
    notes(Sentences.mainNotes(overview));
    out.gap();
    out.line("--details shows the rest, with assumptions, skipped files and the method.");
  }

  private void highlights() {
    for (String sentence : Highlight.sentences(Highlight.allOf(overview), TargetResult::target)) {
      out.paragraph("  ", sentence);
    }
  }

  private void answer() {
    out.paragraph("", Sentences.scanned(overview));
    Answer answer = overview.answer();
    if (answer != null) {
      out.gap();
      out.paragraph("", answer.setting() + overview.choice() + ":");
      out.paragraph("  ", answer.sentence());
      TargetResult target = answer.target();
      if (target != null && overview.targets().size() == 1) {
        out.paragraph("  ", Sentences.trust(target));
      }
      String removal = answer.removal();
      if (removal != null) {
        out.paragraph("  ", removal);
      }
      for (String shared : Sentences.alreadyShared(report.input())) {
        out.paragraph("  ", shared);
      }
    }
  }

  private void purchase() {
    Table steps = overview.steps();
    if (steps != null) {
      table(steps);
    }
    overview.planRemarks().forEach(remark -> out.paragraph("  ", remark));
  }

  private void comparisons(boolean details) {
    Answer answer = overview.answer();
    boolean answered = overview.targets().size() == 1 && answer != null && answer.target() != null;
    if (!report.targets().isEmpty() && (details || !answered)) {
      table(
          ReportTables.targets(
              report, details ? report.targets() : overview.targets(), overview.plans()));
    }
    overview.plans().remarks().forEach(remark -> out.paragraph("  ", remark));
    for (SweepGrid sweep : overview.sweeps()) {
      out.gap();
      out.line(sweep.typed());
      out.table("  ", sweep.table());
      out.paragraph("  ", sweep.legend());
    }
    List<Combination> combinations = Combination.allOf(report);
    if (!combinations.isEmpty() && report.input().bytes() > 0) {
      boolean alone = report.targets().isEmpty() && combinations.size() == 1;
      if (details || alone) {
        table(ReportTables.savings(report, combinations.get(0)));
      }
      if (details ? combinations.size() > 1 : !alone) {
        table(ReportTables.comparison(report, combinations));
      }
    }
    out.gap();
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
    Table plan = ReportTables.plan(target, overview.plans());
    if (plan != null && overview.targets().size() > 1) {
      out.gap();
      out.table("  ", plan);
    }
    List<String> histogram = ReportTables.histogram(target);
    if (!histogram.isEmpty()) {
      out.gap();
      out.line("  Simulated DDT histogram:");
      for (String line : histogram) {
        out.line("  " + line);
      }
    }
    volumes("  ", "Volumes on " + target.target(), target.volumes());
  }

  private void volumes(String indent, String title, @Nullable VolumeBreakdown breakdown) {
    if (breakdown == null) {
      return;
    }
    out.gap();
    out.line(indent + title);
    volumeRows(indent, breakdown, VOLUMES_SHOWN);
    String inner = indent + "  ";
    out.line(inner + Sentences.shared(breakdown));
    if (breakdown.without() != null) {
      out.paragraph(inner, Sentences.removal(breakdown.without()));
    }
    out.paragraph(inner, Sentences.VOLUME_LEGEND);
  }

  /** Names come last, where neither their length nor their script can upset the columns. */
  private void volumeRows(String indent, VolumeBreakdown breakdown, int most) {
    out.line(indent + volumeLine("Volume", VolumeTable.HEADINGS));
    for (VolumeTable.Row row : VolumeTable.rows(breakdown, new BaseVolumes(report), most)) {
      out.line(
          indent + volumeLine(row.name(), Lists.transform(row.values(), VolumeTable.Value::text)));
    }
    if (breakdown.volumes().size() > most) {
      String more = Numbers.count(breakdown.volumes().size() - most);
      out.line(indent + "  ... and " + more + " more, none larger; JSON and CSV list them all.");
    }
  }

  private static String volumeLine(String name, List<String> figures) {
    StringBuilder line = new StringBuilder();
    for (int at = 0; at < figures.size(); at++) {
      line.append(TextLayout.right(figures.get(at), VOLUME_WIDTHS[at]));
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

  private void notes(List<String> notes) {
    if (!notes.isEmpty()) {
      out.gap();
      out.line("Notes");
      for (String note : notes) {
        out.paragraph("  - ", note);
      }
    }
  }

  private void problems(String title, long count, List<InputSummary.Problem> problems, int most) {
    if (count == 0) {
      return;
    }
    out.gap();
    out.line(title);
    List<InputSummary.Problem> shown = first(problems, most);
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
