package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.List;

/** Linux dm-vdo. Rules give its space; this adds the size of its index and block map. */
final class VdoModel extends RuleModel {
  private static final long DENSE_RECORDS_PER_GIB = 1L << 28;
  private static final int SPARSE_FACTOR = 10;
  private static final int MAP_PAGE_BYTES = 4096;
  private static final int MAP_PAGE_ENTRIES = 812;

  VdoModel(ParameterValues settings) {
    super(settings);
  }

  @Override
  public List<String> assumptions() {
    List<String> assumptions = new ArrayList<>(super.assumptions());
    if (deduplicates()) {
      assumptions.add(
          "The index finds every duplicate. It is sized to remember all non-zero writes, at 1 GiB"
              + " of RAM per TiB if dense and per 10 TiB if sparse; the default is 256 MiB, dense.");
    }
    return assumptions;
  }

  @Override
  public Sums sums() {
    Sums ruled = super.sums();
    List<BlockSum> details = new ArrayList<>(ruled.details());
    details.add(
        new BlockSum(
            (block, references) -> stores(block) ? references : 0, BlockSum.PER_REFERENCE, 1, 1));
    return new Sums(ruled.space(), ruled.packSize(), ruled.slackBytes(), details);
  }

  @Override
  public List<TargetResult.Detail> details(long[] sums, long files) {
    List<TargetResult.Detail> details = new ArrayList<>(super.details(sums, files));
    long writes = sums[sums.length - 1];
    long map = Sizes.ceilDiv(writes, MAP_PAGE_ENTRIES) * MAP_PAGE_BYTES;
    details.add(StorageModel.detail("blockMapBytes", "Block map, at least", map));
    if (deduplicates()) {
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
    long quarters = Math.max(1, Sizes.ceilDiv(records, recordsPerGib / 4));
    return (quarters < 4 ? quarters : Sizes.roundUp(quarters, 4)) * (Sizes.GIB / 4);
  }
}
