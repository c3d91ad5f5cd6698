package dev.dedupscan.internal.render;

import com.google.common.collect.Lists;
import com.samskivert.mustache.Mustache;
import dev.dedupscan.internal.util.PlainText;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Ratio;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The report as one page. The templates in the {@code page} folder escape every value. */
public final class HtmlReport {
  private static final int FILE_SYSTEMS_SHOWN = 500;

  private final Report report;

  private HtmlReport(Report report) {
    this.report = report;
  }

  record Headline(String setting, String sentence, List<Tile> tiles) {}

  record Steps(String title, String setting, List<Charts.Bar> bars, @Nullable Table table) {}

  record Tile(String label, Cell value) {}

  record Comparison(List<Charts.Group> groups, Table table) {}

  record Targets(List<Charts.Bar> bars, Table table, List<TargetCard> cards) {}

  record TargetCard(
      String name,
      String trust,
      String parameters,
      Table table,
      List<String> assumptions,
      String histogram) {}

  /** The items of a section, which is left out if there are none. */
  record Section<T>(List<T> items) {
    static <T> @Nullable Section<T> of(List<T> items) {
      return items.isEmpty() ? null : new Section<>(items);
    }
  }

  record Problems(String title, List<InputSummary.Problem> listed, String more) {}

  record Scan(String origin, String speed, String codecs) {
    Scan(Origin scan) {
      this(
          PlainText.of(Sentences.origin(scan)),
          Sentences.speed(scan),
          PlainText.of(Sentences.codecVersions(scan)));
    }
  }

  public static void write(Report report, Writer out) {
    Mustache.compiler()
        .strictSections(true)
        .emptyStringIsFalse(true)
        .withLoader(HtmlReport::resource)
        .compile("{{>page.html}}")
        .execute(new HtmlReport(report).model(), out);
  }

  /** What the templates may name. A null value leaves its section out. */
  private Map<String, @Nullable Object> model() {
    Map<String, @Nullable Object> model = new HashMap<>();
    model.put("subject", subject());
    model.put("warnings", plain(Lists.transform(Warning.allOf(report), Warning::message)));
    model.put("alreadyShared", Sentences.alreadyShared(report.input()));
    model.put("scanned", Sentences.scanned(report));
    model.put("headline", headline());
    model.put("answerSteps", steps("From raw size to stored size", Answer.of(report)));
    model.put("plainSteps", plainSteps());
    model.put("comparison", comparison());
    model.put("targets", targets());
    model.put("repeats", Section.of(Charts.histograms(Distribution.repeats(report))));
    model.put(
        "compressibility", Section.of(Charts.histograms(Distribution.compressibility(report))));
    model.put("volumes", volumes());
    model.put("disks", DiskTable.of(report.input().disks(), FILE_SYSTEMS_SHOWN));
    model.put("volumeLegend", Sentences.VOLUME_LEGEND);
    model.put("method", PlainText.of(Sentences.method(report)));
    model.put("scans", Lists.transform(report.method().scans(), Scan::new));
    model.put("blockCounts", report.results().isEmpty() ? null : ReportTables.blocks(report));
    model.put("notes", Section.of(plain(Sentences.notes(report, Integer.MAX_VALUE))));
    model.put("problems", problems());
    return model;
  }

  private static Reader resource(String name) {
    InputStream in = HtmlReport.class.getResourceAsStream("page/" + name);
    return new InputStreamReader(Objects.requireNonNull(in, name), StandardCharsets.UTF_8);
  }

  private String subject() {
    List<Origin> scans = report.method().scans();
    List<String> labels = scans.stream().map(Origin::label).distinct().toList();
    return PlainText.of(
        scans.size() == 1 ? Sentences.origin(scans.get(0)) : Sentences.names(labels));
  }

  private @Nullable Headline headline() {
    Answer answer = Answer.of(report);
    if (answer == null) {
      return null;
    }
    Ratio ratio = answer.ratio();
    if (ratio == null) {
      return new Headline(answer.setting(), answer.sentence(), List.of());
    }
    Cell stored = Cell.size(answer.stored());
    List<Tile> tiles =
        List.of(
            new Tile("stored", stored),
            new Tile("reduction ratio", Cell.ratio(ratio)),
            new Tile("of the data saved", Cell.saved(ratio)));
    // The tiles carry the intervals, which would crowd a headline.
    String sentence = Cell.size(answer.data()).text() + " of data would take " + stored.text();
    return new Headline(answer.setting(), sentence, tiles);
  }

  /** The plain sums, which follow the targets when one of those gave the answer. */
  private @Nullable Steps plainSteps() {
    return Answer.ofTargets(report) == null
        ? null
        : steps("Before any system's rounding", Answer.ofResults(report));
  }

  private @Nullable Steps steps(String title, @Nullable Answer answer) {
    if (answer == null || report.input().bytes() == 0) {
      return null;
    }
    Combination combination = answer.combination();
    Table savings = combination == null ? null : ReportTables.savings(report, combination);
    return new Steps(title, answer.setting(), Charts.steps(report, answer), savings);
  }

  /** Null for one block size and one codec, where the savings table has said it all. */
  private @Nullable Comparison comparison() {
    List<Combination> combinations = Combination.allOf(report);
    return combinations.size() < 2
        ? null
        : new Comparison(Charts.comparison(report), ReportTables.comparison(combinations));
  }

  private @Nullable Targets targets() {
    List<TargetCard> cards = report.targets().stream().map(this::card).toList();
    return cards.isEmpty()
        ? null
        : new Targets(Charts.targets(report), ReportTables.targets(report), cards);
  }

  private TargetCard card(TargetResult target) {
    return new TargetCard(
        PlainText.of(target.target()),
        Sentences.trust(target),
        PlainText.of(Sentences.parameters(target)),
        ReportTables.details(report, target),
        plain(target.assumptions()),
        target.histogram().isEmpty()
            ? ""
            : String.join("\n", ZdbHistogram.lines(target.histogram())));
  }

  private @Nullable Section<VolumeTable> volumes() {
    List<VolumeTable> tables = new ArrayList<>();
    BaseVolumes bases = new BaseVolumes(report);
    for (TargetResult target : report.targets()) {
      if (target.volumes() != null) {
        tables.add(VolumeTable.of("On " + target.target(), target.volumes(), bases));
      }
    }
    for (BlockSizeResult result : report.results()) {
      if (result.volumes() != null) {
        tables.add(VolumeTable.of(Combination.first(result).name(), result.volumes(), bases));
      }
    }
    return Section.of(tables);
  }

  private List<Problems> problems() {
    InputSummary input = report.input();
    List<Problems> problems = new ArrayList<>();
    if (input.errorCount() > 0) {
      problems.add(problemList(Sentences.errors(input), input.errorCount(), input.errors()));
    }
    if (input.changedCount() > 0) {
      problems.add(problemList(Sentences.changed(input), input.changedCount(), input.changed()));
    }
    return problems;
  }

  private static Problems problemList(String title, long count, List<InputSummary.Problem> known) {
    List<InputSummary.Problem> listed =
        Lists.transform(
            known,
            one -> new InputSummary.Problem(PlainText.of(one.path()), PlainText.of(one.message())));
    long more = count - listed.size();
    return new Problems(title, listed, more > 0 ? Numbers.count(more) : "");
  }

  private static List<String> plain(List<String> texts) {
    return texts.stream().map(PlainText::of).toList();
  }
}
