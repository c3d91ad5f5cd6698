package dev.dedupscan.internal.render;

import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.Ratio;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables that the terminal and the page have in common. */
final class ReportTables {
  private ReportTables() {}

  /** From the scanned size down to the stored size, for one block size and codec. */
  static Table savings(Report report, Combination combination) {
    BlockSizeResult result = combination.result();
    Table table = new Table(combination.name(), "Size", "Ratio", "Saved");
    table.add("Scanned", Cell.size(report.input().bytes()));
    table.add("Empty space", Cell.size(result.zeroBytes()));
    table.add("Data", Cell.size(result.dataBytes()));
    addSaving(table, "Dedup alone", combination, result.uniqueBytes());
    addSaving(table, "Compression alone", combination, combination.compressed());
    addSaving(table, "Dedup and compression", combination, combination.both());
    return table.trimmed();
  }

  private static void addSaving(
      Table table, String label, Combination combination, @Nullable Figure size) {
    if (size != null) {
      Ratio ratio = combination.ratioTo(size);
      table.add(label, Cell.size(size), Cell.ratio(ratio), Cell.saved(ratio));
    }
  }

  static Table comparison(List<Combination> combinations) {
    Table table = new Table("All compared", "Dedup", "Compression", "Both", "Stored", "Saved");
    for (Combination each : combinations) {
      table.add(
          each.name(),
          Cell.ratio(each.ratioTo(each.result().uniqueBytes())),
          Cell.ratio(each.ratioTo(each.compressed())),
          Cell.ratio(each.ratioTo(each.both())),
          Cell.size(each.stored()),
          Cell.saved(each.ratioTo(each.stored())));
    }
    return table.trimmed();
  }

  static Table blocks(Report report) {
    Table table = new Table("Block size", "Blocks", "Empty", "Distinct");
    for (BlockSizeResult result : report.results()) {
      table.add(
          Numbers.blockSize(result.blockSize()),
          Cell.count(result.blocks()),
          Cell.count(result.zeroBlocks()),
          Cell.count(result.uniqueBlocks()));
    }
    return table.trimmed();
  }

  static Table targets(Report report) {
    Table table = new Table("Target", "Stored", "Ratio", "Saved", "Trust");
    for (TargetResult target : report.targets()) {
      Figure stored = target.allocatedBytes();
      Ratio ratio = Ratio.of(target.dataBytes(), stored);
      table.add(
          target.target(),
          stored == null ? Cell.of("not computed") : Cell.size(stored),
          Cell.ratio(ratio),
          Cell.saved(ratio),
          Cell.of(Sentences.keyword(target.trust())));
    }
    return table.trimmed();
  }

  /** One target's own figures, under no headings. */
  static Table details(Report report, TargetResult target) {
    Table table = new Table("", "");
    table.add("Data, without empty space", Cell.size(target.dataBytes()));
    if (target.allocatedBytes() != null) {
      table.add("Stored file data", Cell.size(target.allocatedBytes()));
    }
    Ratio withZeros = Ratio.of(Figure.exact(report.input().bytes()), target.allocatedBytes());
    if (withZeros != null) {
      table.add("Ratio counting empty space", Cell.ratio(withZeros));
    }
    for (TargetResult.Detail detail : target.details()) {
      boolean isSize = detail.key().endsWith("Bytes");
      table.add(detail.label(), isSize ? Cell.size(detail.figure()) : Cell.count(detail.figure()));
    }
    return table;
  }
}
