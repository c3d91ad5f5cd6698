package dev.dedupscan.internal.figures.estimate;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.figures.fold.CutColumns;
import dev.dedupscan.internal.figures.fold.ReportParts;
import dev.dedupscan.internal.figures.fold.Section;

/** A section of a sampled scan: what its estimates share. */
abstract class SampledSection extends Section {
  final Sampling sampling;
  final MomentsAccumulator.Group samples = new MomentsAccumulator.Group();

  /** Distinct non-zero blocks in the index. */
  long indexed;

  long indexedBytes;
  long referencedBytes;
  private long indexedReferences;
  private long sized;

  SampledSection(CutColumns source, Sampling sampling) {
    super(source);
    this.sampling = sampling;
  }

  /** Adds a distinct non-zero block that was sampled for compression. */
  abstract void addSized(Block block);

  @Override
  public void endShard() {
    samples.endShard();
  }

  @Override
  protected void add(Block block) {
    if (block.kind == BlockKind.DATA) {
      indexed++;
      indexedBytes += block.length;
      referencedBytes += block.length * block.references;
      indexedReferences += block.references;
      if (source.columns().length == 0 || block.sizes[0] != Block.NOT_SIZED) {
        sized++;
        addSized(block);
      }
    }
  }

  @Override
  public void merge(Section section) {
    super.merge(section);
    SampledSection other = (SampledSection) section;
    samples.merge(other.samples);
    indexed += other.indexed;
    indexedBytes += other.indexedBytes;
    referencedBytes += other.referencedBytes;
    indexedReferences += other.indexedReferences;
    sized += other.sized;
  }

  /** Distinct non-zero blocks, in the form of {@link Estimate#valueWithin}. */
  final Estimate distinct(ReportParts parts) {
    Estimate distinct =
        Estimate.count(indexed, Sampling.rate(sampling.index()))
            .valueWithin(fewestDistinct(), mostDistinct());
    parts.noteIfFew(sized, distinct.high());
    return distinct;
  }

  final double fewestDistinct() {
    return Math.min(indexed + 1.0, mostDistinct());
  }

  /** Each block outside the index has at least one reference. */
  final double mostDistinct() {
    return (double) (indexed + tallies.get(Tally.DATA_BLOCKS) - indexedReferences);
  }
}
