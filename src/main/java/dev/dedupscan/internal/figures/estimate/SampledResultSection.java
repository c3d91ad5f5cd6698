package dev.dedupscan.internal.figures.estimate;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.Sampling;
import dev.dedupscan.internal.figures.fold.CutColumns;
import dev.dedupscan.internal.figures.fold.RepeatCounts;
import dev.dedupscan.internal.figures.fold.ReportParts;
import dev.dedupscan.internal.figures.fold.Section;
import dev.dedupscan.internal.figures.targets.ScanFacts;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import java.util.ArrayList;
import java.util.List;

/** The figures at one block size, from a sampled scan. */
public final class SampledResultSection extends SampledSection {
  static final String NO_COMPRESSIBILITY =
      "The counts of blocks by compressibility are left out, since they need every block to be compressed.";

  private final int blockSize;
  private final List<Request.NamedCodec> codecs;
  private final RepeatCounts repeats = new RepeatCounts();
  private final MomentsAccumulator lengths = samples.newSample();
  private final MomentsAccumulator[] distinctSizes;
  private final MomentsAccumulator[] positionSizes;

  public SampledResultSection(
      int blockSize, List<Request.NamedCodec> codecs, CutColumns source, Sampling sampling) {
    super(source, sampling);
    this.blockSize = blockSize;
    this.codecs = codecs;
    distinctSizes = samples.newSamples(codecs.size());
    positionSizes = samples.newSamples(codecs.size());
  }

  @Override
  protected void add(Block block) {
    super.add(block);
    if (block.kind == BlockKind.DATA) {
      repeats.add(block.references, 1);
      lengths.add(block.length, 1, 1);
    }
  }

  @Override
  void addSized(Block block) {
    for (int codec = 0; codec < distinctSizes.length; codec++) {
      distinctSizes[codec].add(block.storedSize(codec), block.length, 1);
    }
  }

  @Override
  protected void addPositions(Block block) {
    for (int codec = 0; codec < positionSizes.length; codec++) {
      positionSizes[codec].add(block.storedSize(codec), block.length, block.references);
    }
  }

  @Override
  public void merge(Section section) {
    super.merge(section);
    SampledResultSection other = (SampledResultSection) section;
    repeats.merge(other.repeats);
  }

  @Override
  public void report(ReportParts parts, List<String> volumeNames, ScanFacts scan) {

    Estimate uniqueBlocks = distinct(parts);
    int shortest = tallies.get(Tally.SHORT_BLOCKS) == 0 ? blockSize : 1;
    long outside = tallies.get(Tally.DATA_BYTES) - referencedBytes;
    double fewestBytes = (double) (indexedBytes + Math.min(outside, shortest));
    double mostBytes = (double) (indexedBytes + outside);
    Estimate uniqueBytes =
        uniqueBlocks
            .times(lengths.moments().ratio(uniqueBlocks.value(), 1, shortest, blockSize))
            .valueWithin(fewestBytes, mostBytes);
    List<CodecResult> results = new ArrayList<>();
    for (int codec = 0; codec < codecs.size(); codec++) {
      results.add(codecResult(codec, uniqueBytes, mostBytes));
    }
    parts.notes.add(NoteKind.FIGURE_LEFT_OUT, NO_COMPRESSIBILITY);
    if (sampling.index() == 1) {
      Figure blocks = Figure.exact(indexed);
      Figure bytes = Figure.exact(indexedBytes);
      parts.results.add(tallies.result(blockSize, blocks, bytes, repeats.counts(), results, null));
      return;
    }
    parts.notes.add(
        NoteKind.FIGURE_LEFT_OUT,
        "Repeat counts are left out, since an index sample misses the few blocks that repeat most.");
    Figure blocks = uniqueBlocks.within(fewestDistinct(), mostDistinct()).figure();
    Figure bytes = uniqueBytes.within(fewestBytes, mostBytes).figure();
    parts.results.add(tallies.result(blockSize, blocks, bytes, null, results, null));
  }

  private CodecResult codecResult(int codec, Estimate uniqueBytes, double mostUniqueBytes) {
    Estimate data = Estimate.exact((double) tallies.get(Tally.DATA_BYTES));
    Estimate alone = shrink(data, positionSizes[codec], blockSize);
    Estimate both = shrink(uniqueBytes, distinctSizes[codec], blockSize).within(0, mostUniqueBytes);

    // Dedup saves at least nothing, and at most the bytes of the duplicates. Where chance has the
    // two samples say otherwise, the less certain one gives way.
    double saved = alone.value() - both.value();
    double excess = saved - Math.max(0, Math.min(saved, data.value() - uniqueBytes.value()));
    double doubt = alone.width() * alone.width() + both.width() * both.width();
    if (excess != 0 && doubt > 0) {
      double rise = excess * both.width() * both.width() / doubt;
      both = both.movedTo(Math.min(uniqueBytes.value(), both.value() + rise));
      alone = alone.movedTo(both.value() + saved - excess);
    }
    return new CodecResult(codecs.get(codec).typed(), alone.figure(), both.figure(), null);
  }

  /** What is left of so many bytes, if each block shrinks like those of the sample. */
  static Estimate shrink(Estimate bytes, MomentsAccumulator sizes, int blockSize) {
    Moments seen = sizes.moments();
    return bytes
        .times(seen.ratio(bytes.value(), blockSize, 0, 1))
        .within(seen.value(), seen.value() + bytes.high() - seen.weight());
  }
}
