package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.report.TargetResult;
import java.util.List;
import java.util.Map;

/** A model, with what a report says about it. */
record DefinedTarget(
    String name,
    Map<String, String> parameters,
    TargetResult.Trust trust,
    List<String> assumptions,
    StorageModel model)
    implements Target {
  @Override
  public Cut cut() {
    return model.cut();
  }

  @Override
  public boolean deduplicates() {
    return model.deduplicates();
  }

  @Override
  public long cost(Block block, long references) {
    return model.cost(block, references);
  }

  @Override
  public TargetFold newFold() {
    return model.newFold();
  }

  @Override
  public Amounts amounts() {
    return model.amounts();
  }

  @Override
  public List<TargetResult.Detail> details(long[] sums, long files) {
    return model.details(sums, files);
  }

  @Override
  public boolean hasHistogram() {
    return model.hasHistogram();
  }
}
