package dev.dedupscan.internal.figures.analysis;

import com.google.common.primitives.Longs;
import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.util.LongArrays;
import dev.dedupscan.internal.figures.fold.CutColumns;
import dev.dedupscan.internal.figures.fold.RepeatCounts;
import dev.dedupscan.internal.figures.fold.ReportParts;
import dev.dedupscan.internal.figures.fold.ReportPlan;
import dev.dedupscan.internal.figures.fold.Section;
import dev.dedupscan.internal.figures.targets.ScanFacts;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.ArrayList;
import java.util.List;

/** The exact figures at one block size. */
final class ResultSection extends ExactSection {
  private static final int TENTHS = 10;

  private final int blockSize;
  private final List<Request.NamedCodec> codecs;
  private final RepeatCounts repeats = new RepeatCounts();
  private final long[] compressedBytes;
  private final long[] uniqueCompressedBytes;
  private final long[][] compressibility;
  private long uniqueBlocks;
  private long uniqueBytes;

  ResultSection(int blockSize, CutColumns source, ReportPlan report) {
    super(source, report, ResultSection::cost, false);
    this.blockSize = blockSize;
    codecs = report.request().codecs();
    compressedBytes = new long[codecs.size()];
    uniqueCompressedBytes = new long[codecs.size()];
    compressibility = new long[codecs.size()][TENTHS];
  }

  /** The space for a block after dedup and the first codec. */
  private static long cost(Block block, long references) {
    return references == 0 || block.kind != BlockKind.DATA ? 0 : block.storedSize(0);
  }

  @Override
  boolean isUnpadded() {
    return true;
  }

  @Override
  protected void add(Block block) {
    super.add(block);
    if (block.kind != BlockKind.DATA) {
      return;
    }
    uniqueBlocks++;
    uniqueBytes += block.length;
    repeats.add(block.references, 1);
    for (int codec = 0; codec < compressedBytes.length; codec++) {
      int size = block.storedSize(codec);
      compressedBytes[codec] += size * block.references;
      uniqueCompressedBytes[codec] += size;
      compressibility[codec][(TENTHS * size - 1) / block.length]++;
    }
  }

  @Override
  public void merge(Section section) {
    super.merge(section);
    ResultSection other = (ResultSection) section;
    uniqueBlocks += other.uniqueBlocks;
    uniqueBytes += other.uniqueBytes;
    repeats.merge(other.repeats);
    LongArrays.add(compressedBytes, other.compressedBytes);
    LongArrays.add(uniqueCompressedBytes, other.uniqueCompressedBytes);
    for (int codec = 0; codec < compressibility.length; codec++) {
      LongArrays.add(compressibility[codec], other.compressibility[codec]);
    }
  }

  @Override
  public void report(ReportParts parts, List<String> volumeNames, ScanFacts scan) {
    List<CodecResult> results = new ArrayList<>();
    for (int codec = 0; codec < codecs.size(); codec++) {
      Figure alone = Figure.exact(compressedBytes[codec]);
      Figure both = Figure.exact(uniqueCompressedBytes[codec]);
      List<Long> tenths = Longs.asList(compressibility[codec]);
      results.add(new CodecResult(codecs.get(codec).typed(), alone, both, tenths));
    }
    Figure blocks = Figure.exact(uniqueBlocks);
    Figure bytes = Figure.exact(uniqueBytes);
    VolumeBreakdown byVolume = breakdown(parts, volumeNames, uniqueCompressedBytes[0]);
    parts.results.add(
        tallies.result(blockSize, blocks, bytes, repeats.counts(), results, byVolume));
  }
}
