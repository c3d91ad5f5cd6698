package dev.dedupscan.internal.figures.render;

import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.Ratio;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The one figure that a report leads with: the first target's, or else that of the first block size
 * and codec.
 *
 * @param setting what the figure holds for, such as {@code On zfs}
 * @param empty zeros and holes: all that was scanned and is not data
 * @param target whose figure it is; null for a plain one
 * @param combination where the figure comes from; null for a target's
 * @param volumes how the figure divides, if volumes were asked for
 */
record Answer(
    String setting,
    Figure empty,
    Figure data,
    Figure stored,
    @Nullable Ratio ratio,
    @Nullable TargetResult target,
    @Nullable Combination combination,
    @Nullable VolumeBreakdown volumes) {
  /** Null if no stored size was computed. */
  static @Nullable Answer of(Report report, List<TargetResult> targets) {
    for (TargetResult target : targets) {
      Figure stored = target.storedBytes();
      if (stored != null) {
        Figure data = target.dataBytes();
        String setting = "On " + PlainText.of(target.target());
        Figure empty = rest(target.scannedBytes(), data);
        return new Answer(
            setting, empty, data, stored, target.reductionRatio(), target, null, target.volumes());
      }
    }
    return ofResults(report);
  }

  static @Nullable Answer ofResults(Report report) {
    for (Combination combination : Combination.allOf(report)) {
      Figure stored = combination.stored();
      if (stored != null) {
        BlockSizeResult result = combination.result();
        String setting = "After " + combination.savings() + " (" + combination.name() + ")";
        Ratio ratio = combination.ratioTo(stored);
        Figure empty = result.zeroBytes();
        Figure data = result.dataBytes();
        return new Answer(setting, empty, data, stored, ratio, null, combination, result.volumes());
      }
    }
    return null;
  }

  private static Figure rest(long whole, Figure part) {
    return new Figure(
        Math.max(0, whole - part.value()),
        Math.max(0, whole - part.high()),
        Math.max(0, whole - part.low()),
        part.estimated());
  }

  /** What deleting the chosen volumes frees; null if none were chosen. */
  @Nullable String removal() {
    VolumeBreakdown.Removal removal = volumes == null ? null : volumes.without();
    return removal == null ? null : Sentences.removal(removal);
  }

  String sentence() {
    String takes = " would take " + Cell.size(stored).inline();
    if (data.high() == 0) {
      return empty.high() == 0
          ? "There is no data to store: no bytes were read."
          : "There is no data, only empty space, which" + takes + ".";
    }
    String sentence = Cell.size(data).inline() + " of data" + takes;
    if (ratio == null) {
      return sentence + ".";
    }
    String gain =
        ratio.value() < 1 ? "larger than it is now" : Cell.saved(ratio).inline() + " saved";
    return sentence + ": " + Cell.ratio(ratio).inline() + ", " + gain + ".";
  }
}
