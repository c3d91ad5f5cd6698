package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.List;

/** Linux dm-vdo. Rules give its space; this adds the size of its index and block map. */
record VdoModel(RuleModel rules) implements StorageModel {
  private static final long DENSE_RECORDS_PER_GIB = 1L << 28;
  private static final int SPARSE_FACTOR = 10;
  private static final int MAP_PAGE_BYTES = 4096;
  private static final int MAP_PAGE_ENTRIES = 812;

  @Override
  public Cut cut() {
    return rules.cut();
  }

  @Override
  public boolean deduplicates() {
    return rules.deduplicates();
  }

  @Override
  public long cost(Block block, long references) {
    return rules.cost(block, references);
  }

  @Override
  public List<String> assumptions() {
    List<String> assumptions = new ArrayList<>(rules.assumptions());
    if (deduplicates()) {
      assumptions.add(
          "The index finds every duplicate. It is sized to remember all non-zero writes, at 1 GiB"
              + " of RAM per TiB if dense and per 10 TiB if sparse; the default is 256 MiB, dense.");
    }
    return assumptions;
  }

  @Override
  public TargetFold newFold() {
    return new VdoFold(rules);
  }

  @Override
  public Amounts amounts() {
    Amounts ruled = rules.amounts();
    List<BlockSum> details = new ArrayList<>(ruled.details());
    details.add(
        new BlockSum(
            (block, references) -> rules.stores(block) ? references : 0,
            BlockSum.PER_REFERENCE,
            1,
            1));
    return new Amounts(ruled.space(), ruled.packSize(), ruled.slackBytes(), details);
  }

  @Override
  public List<TargetResult.Detail> details(long[] sums, long files) {
    return withMapAndIndex(rules.details(sums, files), sums[sums.length - 1], deduplicates());
  }

  private static List<TargetResult.Detail> withMapAndIndex(
      List<TargetResult.Detail> ruled, long writes, boolean indexed) {
    List<TargetResult.Detail> details = new ArrayList<>(ruled);
    long map = StorageModel.ceilDiv(writes, MAP_PAGE_ENTRIES) * MAP_PAGE_BYTES;
    details.add(StorageModel.detail("blockMapBytes", "Block map, at least", map));
    if (indexed) {
      long dense = indexBytes(writes, DENSE_RECORDS_PER_GIB);
      long sparse = indexBytes(writes, DENSE_RECORDS_PER_GIB * SPARSE_FACTOR);
      details.add(StorageModel.detail("indexRecords", "Index records", writes));
      details.add(StorageModel.detail("denseIndexRamBytes", "RAM for a dense index", dense));
      details.add(StorageModel.detail("sparseIndexRamBytes", "RAM for a sparse index", sparse));
    }
    return details;
  }

  /** An index comes in 256, 512 or 768 MiB, or in whole GiB. */
  private static long indexBytes(long records, long recordsPerGib) {
    long quarters = Math.max(1, StorageModel.ceilDiv(records, recordsPerGib / 4));
    return (quarters < 4 ? quarters : Sizes.roundUp(quarters, 4)) * (Sizes.GIB / 4);
  }

  private static final class VdoFold implements TargetFold {
    private final RuleModel rules;
    private final TargetFold space;
    private long writes;

    VdoFold(RuleModel rules) {
      this.rules = rules;
      space = rules.newFold();
    }

    @Override
    public void add(Block block) {
      space.add(block);
      if (rules.stores(block)) {
        writes += block.references();
      }
    }

    @Override
    public void merge(TargetFold fold) {
      VdoFold other = (VdoFold) fold;
      space.merge(other.space);
      writes += other.writes;
    }

    @Override
    public long allocatedBytes() {
      return space.allocatedBytes();
    }

    @Override
    public List<TargetResult.Detail> details(long files) {
      return withMapAndIndex(space.details(files), writes, rules.deduplicates());
    }
  }
}
