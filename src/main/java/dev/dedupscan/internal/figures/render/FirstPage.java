package dev.dedupscan.internal.figures.render;

import com.google.common.collect.Lists;
import com.google.common.primitives.Doubles;
import dev.dedupscan.report.CapacityPlan;
import dev.dedupscan.report.Ratio;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The part of the HTML report that stands alone, in plain names, for someone who decides. */
final class FirstPage {
  private static final int VOLUMES_SHOWN = 5;

  /** Heights in printed table rows. Style sheets cannot shrink to fit, so this works out a zoom. */
  private static final int PAGE_LINES = 38;

  private static final int ANSWER_LINES = 8;
  private static final int STEPS_LINES = 15;
  private static final double LEAST_ZOOM = 0.6;

  private final Overview overview;
  private final Plans plans;
  private final PlainNames names;

  FirstPage(Overview overview) {
    this.overview = overview;
    plans = overview.plans();
    names = new PlainNames(overview.targets());
  }

  record Purchase(@Nullable Table table, List<String> remarks) {}

  record Systems(String lead, List<Charts.Bar> bars, List<String> remarks) {}

  record Grid(String title, Table table, String legend) {}

  record Volumes(String lead, Table table, List<String> remarks) {}

  /** The steps from scanned to stored size fill a page that has no systems or plan to show. */
  boolean hasSteps() {
    return overview.targets().isEmpty() && !plans.areShown();
  }

  void addTo(Map<String, @Nullable Object> model) {
    model.put("headline", headline());
    Purchase purchase = purchase();
    Systems systems = systems();
    Volumes volumes = volumes();
    List<String> notes = Page.plain(Sentences.mainNotes(overview));
    model.put("purchase", purchase);
    model.put("systems", systems);
    model.put("sweeps", Lists.transform(overview.sweeps(), FirstPage::grid));
    model.put("mainVolumes", volumes);
    model.put("mainNotes", notes);

    double lines = (hasSteps() ? STEPS_LINES : 0) + lines(notes);
    lines += purchase == null ? 0 : lines(purchase.table, purchase.remarks);
    lines += systems == null ? 0 : lines(null, systems.remarks) + 1.4 * systems.bars.size();
    lines += volumes == null ? 0 : lines(volumes.table, volumes.remarks);
    lines += overview.sweeps().stream().mapToDouble(one -> lines(one.table(), List.of())).sum();
    model.put(
        "fit", fit(lines, Lists.transform(Warning.allOf(overview.report()), Warning::message)));
  }

  /** The zoom at which the answer and so many more lines fit below the warnings. */
  static String fit(double lines, List<String> warnings) {
    return Numbers.decimal(
        Doubles.constrainToRange(
            (PAGE_LINES - lines(warnings)) / (ANSWER_LINES + lines), LEAST_ZOOM, 1),
        2);
  }

  /** The height of a section, with its heading. An interval makes a row higher. */
  static double lines(@Nullable Table table, List<String> remarks) {
    double lines = 2.5 + lines(remarks);
    for (Table.Row row : table == null ? List.<Table.Row>of() : table.rows()) {
      lines += row.cells().stream().anyMatch(Cell::estimated) ? 1.7 : 1;
    }
    return table == null ? lines : lines + 1;
  }

  static double lines(List<String> paragraphs) {
    return paragraphs.stream().mapToDouble(text -> 1 + text.length() / 130.0).sum();
  }

  private Page.@Nullable Headline headline() {
    Answer answer = overview.answer();
    if (answer == null) {
      return null;
    }
    TargetResult target = answer.target();
    String setting =
        target == null
            ? answer.setting()
            : "On " + names.of(target) + overview.choice() + " (" + PlainNames.trust(target) + ")";
    Ratio ratio = answer.ratio();
    if (ratio == null) {
      return new Page.Headline(setting, answer.sentence(), List.of());
    }
    Cell stored = Cell.size(answer.stored());
    List<Page.Tile> tiles = new ArrayList<>();
    tiles.add(new Page.Tile("stored", stored));
    tiles.add(new Page.Tile("reduction ratio", Cell.ratio(ratio)));
    tiles.add(new Page.Tile("of the data saved", Cell.saved(ratio)));
    CapacityPlan plan = overview.plan();
    if (plan != null) {
      String label =
          plan.protection() == null ? "to buy, before protection" : "raw capacity to buy";
      tiles.add(new Page.Tile(label, Cell.decimalSize(plans.toBuy(plan))));
    }
    // The tiles carry the intervals, which would crowd a headline.
    String sentence = Cell.size(answer.data()).text() + " of data would take " + stored.text();
    return new Page.Headline(setting, sentence, tiles);
  }

  private @Nullable Purchase purchase() {
    Table steps = overview.steps();
    List<String> remarks = new ArrayList<>(overview.planRemarks());
    remarks.addAll(overview.targets().size() < 2 ? plans.remarks() : List.of());
    return steps == null && remarks.isEmpty()
        ? null
        : new Purchase(steps == null ? null : steps.withoutTitle(), remarks);
  }

  /** Null for one system, which the answer has covered. */
  private @Nullable Systems systems() {
    if (overview.targets().size() < 2) {
      return null;
    }
    String lead =
        switch (plans.basis) {
          case STORED -> "The stored size under each system's own rules, before protection.";
          case USABLE -> "The usable capacity to buy, before protection.";
          case RAW -> "The raw capacity to buy: all disks together.";
        };
    return new Systems(lead, Charts.targets(overview, names), plans.remarks());
  }

  private static Grid grid(SweepGrid sweep) {
    String title =
        PlainNames.system(sweep.best()) + ": " + sweep.targets().size() + " settings tried";
    return new Grid(title, sweep.table(), sweep.legend());
  }

  private @Nullable Volumes volumes() {
    Answer answer = overview.answer();
    VolumeBreakdown breakdown = answer == null ? null : answer.volumes();
    if (answer == null || breakdown == null || answer.stored().value() == 0) {
      return null;
    }
    Table table = new Table("Volume", "Data", "Dedup", "Compress", "Share");
    for (VolumeBreakdown.Volume volume : VolumeTable.largest(breakdown, VOLUMES_SHOWN)) {
      if (volume.attributedBytes() > 0) {
        table.add(
            volume.name(),
            Cell.size(volume.dataBytes()),
            Cell.ratio(volume.dedupRatio()),
            Cell.ratio(volume.compressionRatio()),
            Cell.size(volume.attributedBytes()));
      }
    }
    List<String> remarks =
        new ArrayList<>(Highlight.sentences(Highlight.allOf(overview), names::of));
    if (answer.removal() != null) {
      remarks.add(answer.removal());
    }
    int count = breakdown.volumes().size();
    String lead =
        (count > table.rows().size() ? "The largest of " + Numbers.count(count) + ". " : "")
            + "The ratios are within each volume. Its share of the stored size counts dedup between volumes too.";
    return new Volumes(lead, table.trimmed(), Page.plain(remarks));
  }
}
