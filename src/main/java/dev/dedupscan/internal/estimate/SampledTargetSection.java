package dev.dedupscan.internal.estimate;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.fold.CutColumns;
import dev.dedupscan.internal.fold.ReportParts;
import dev.dedupscan.internal.fold.Section;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.report.Figure;
import java.util.List;

/** The figures on one storage target, from a sampled scan. */
public final class SampledTargetSection extends SampledSection {
  private final TargetEstimator target;

  public SampledTargetSection(Target target, CutColumns binding, Sampling sampling) {
    super(binding, sampling);
    boolean sliceIsIndex = binding.columns().isEmpty() && target.deduplicates();
    this.target =
        new TargetEstimator(target, sliceIsIndex ? sampling.index() : sampling.compress(), samples);
  }

  @Override
  public void add(Block block) {
    super.add(block);
    if (block.kind() != BlockKind.DATA) {
      target.addEmpty(block);
    }
  }

  @Override
  void addSized(Block block) {
    target.addDistinct(block);
  }

  @Override
  public void addPositions(Block block) {
    target.addPositions(block);
  }

  @Override
  public void merge(Section other) {
    super.merge(other);
    target.merge(((SampledTargetSection) other).target);
  }

  @Override
  public void report(ReportParts figures, List<String> volumeNames, long files) {
    Population all = new Population(tallies.get(Tally.DATA_BLOCKS), distinct(figures), false);
    Figure dataBytes = Figure.exact(tallies.get(Tally.DATA_BYTES));
    figures.targets.add(target.result(all, dataBytes, files, figures.notes));
  }
}
