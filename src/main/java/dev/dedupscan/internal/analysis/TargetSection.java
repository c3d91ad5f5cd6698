package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.fold.CutColumns;
import dev.dedupscan.internal.fold.ReportParts;
import dev.dedupscan.internal.fold.Section;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.internal.targets.TargetFold;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.TargetResult;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The figures on one storage target. */
final class TargetSection extends Section {
  private final Target target;
  private final TargetFold fold;

  TargetSection(Target target, CutColumns binding, @Nullable VolumeFold volumes) {
    super(binding, volumes);
    this.target = target;
    this.fold = target.newFold();
  }

  @Override
  public void add(Block block) {
    super.add(block);
    fold.add(block);
  }

  @Override
  public void merge(Section other) {
    super.merge(other);
    fold.merge(((TargetSection) other).fold);
  }

  @Override
  public void report(ReportParts figures, List<String> volumeNames, long files) {
    long allocated = fold.allocatedBytes();
    if (understatesDeletions()) {
      figures.notes.add(
          "On "
              + target.name()
              + ", deleting a volume may free more than is shown, since files that several volumes reach have blocks in common with other files.");
    }
    if (spreadsPackingLoss(allocated)) {
      figures.notes.add(
          "On "
              + target.name()
              + ", the figures per volume are approximate: the space lost in packing is spread over all volumes in proportion.");
    }
    figures.targets.add(
        new TargetResult(
            target.name(),
            target.parameters(),
            target.trust(),
            target.assumptions(),
            Figure.exact(allocated),
            Figure.exact(tallies.get(Tally.DATA_BYTES)),
            fold.details(files),
            fold.histogram(),
            breakdown(volumeNames, allocated)));
  }
}
