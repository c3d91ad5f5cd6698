package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.report.Figure;
import java.util.List;

/** The figures on one storage target, from a sampled scan. */
final class SampledTargetSection extends SampledSection {
  private static final long serialVersionUID = 1;

  private final TargetSample target;

  SampledTargetSection(Target target, Binding binding, Sampling sampling) {
    super(binding, sampling);
    boolean sliceIsIndex = binding.columns().isEmpty() && target.deduplicates();
    this.target =
        new TargetSample(target, sliceIsIndex ? sampling.index() : sampling.compress(), samples);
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
  void addPositions(Block block) {
    target.addPositions(block);
  }

  @Override
  public void merge(Section other) {
    super.merge(other);
    target.merge(((SampledTargetSection) other).target);
  }

  @Override
  void report(Figures figures, List<String> volumeNames, long files) {
    Population all = new Population(tallies.get(Tally.DATA_BLOCKS), distinct(figures), false);
    Figure dataBytes = Figure.exact(tallies.get(Tally.DATA_BYTES));
    figures.targets.add(target.result(all, dataBytes, files, figures.notes));
  }
}
