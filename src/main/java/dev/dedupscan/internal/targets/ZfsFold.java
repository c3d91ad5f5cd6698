package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.report.TargetResult.Detail;
import dev.dedupscan.report.TargetResult.HistogramRow;
import dev.dedupscan.report.TargetResult.Usage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Sums a pool's space, and the histogram that {@code zdb -S} would print for it. */
final class ZfsFold implements TargetFold {
  private static final int DNODE_BYTES = 512;
  private static final int POINTER_BYTES = 128;
  private static final int METADATA_COPIES = 2;

  /** A row is two usages, allocated and referenced, of four figures each. */
  private static final int USAGE = 4;

  private static final int ROW = 2 * USAGE;

  private final ZfsModel model;
  private final long[] histogram = new long[Long.SIZE * ROW];
  private long allocatedBytes;
  private long rawBytes;
  private long pointers;
  private long entries;

  ZfsFold(ZfsModel model) {
    this.model = model;
  }

  @Override
  public void add(Block block) {
    int physical = model.physicalSize(block);
    if (physical == ZfsModel.HOLE) {
      return;
    }
    long references = block.references();
    pointers += references;
    if (physical == ZfsModel.EMBEDDED) {
      return;
    }
    ZfsLayout layout = model.layout();
    long copies = model.deduplicates() ? 1 : references;
    entries++;
    allocatedBytes += copies * layout.allocated(physical);
    rawBytes += copies * layout.raw(physical);
    int row = (Long.SIZE - 1 - Long.numberOfLeadingZeros(references)) * ROW;
    long disk = layout.deflated(physical);
    count(row, 1, block.length(), physical, disk);
    count(row + USAGE, references, block.length(), physical, disk);
  }

  private void count(int at, long blocks, int logical, int physical, long disk) {
    histogram[at] += blocks;
    histogram[at + 1] += blocks * logical;
    histogram[at + 2] += blocks * physical;
    histogram[at + 3] += blocks * disk;
  }

  private Usage usage(int at) {
    return new Usage(histogram[at], histogram[at + 1], histogram[at + 2], histogram[at + 3]);
  }

  @Override
  public void merge(TargetFold fold) {
    ZfsFold other = (ZfsFold) fold;
    allocatedBytes += other.allocatedBytes;
    rawBytes += other.rawBytes;
    pointers += other.pointers;
    entries += other.entries;
    Arrays.setAll(histogram, i -> histogram[i] + other.histogram[i]);
  }

  @Override
  public long allocatedBytes() {
    return allocatedBytes;
  }

  @Override
  public List<Detail> details(long files) {
    return details(
        model, new long[] {rawBytes, rawBytes - allocatedBytes, pointers, entries}, files);
  }

  /** The sums of {@link #add}, in the order that {@link #details(ZfsModel, long[], long)} takes. */
  static Amounts amounts(ZfsModel model) {
    ZfsLayout layout = model.layout();
    long period = model.deduplicates() ? BlockSum.ONCE : BlockSum.PER_REFERENCE;
    long largest = layout.allocated(model.cut().blockSize());
    long largestRaw = layout.raw(largest);
    long mostPadding = (long) layout.parity() * layout.sector();
    BlockCost raw =
        (block, references) ->
            (model.deduplicates() ? Math.min(1, references) : references)
                * layout.raw(Math.max(0, model.physicalSize(block)));
    BlockCost parity =
        (block, references) -> raw.of(block, references) - model.cost(block, references);
    BlockCost pointers =
        (block, references) -> model.physicalSize(block) == ZfsModel.HOLE ? 0 : references;
    BlockCost entries =
        (block, references) ->
            model.physicalSize(block) > ZfsModel.EMBEDDED ? Math.min(1, references) : 0;
    return new Amounts(
        new BlockSum(model::cost, period, 0, largest),
        0,
        0,
        List.of(
            new BlockSum(raw, period, 0, largestRaw),
            new BlockSum(parity, period, 0, largestRaw - largest + mostPadding),
            new BlockSum(pointers, BlockSum.PER_REFERENCE, 1, 1),
            new BlockSum(entries, BlockSum.ONCE, model.embeds() ? 0 : 1, 1)));
  }

  static List<Detail> details(ZfsModel model, long[] sums, long files) {
    long rawBytes = sums[0];
    long pointers = sums[2];
    long entries = sums[3];
    long table = model.deduplicates() ? entries * model.tableEntryBytes() : 0;
    long oneCopy = files * DNODE_BYTES + pointers * POINTER_BYTES + table;
    long metadata = model.layout().raw(oneCopy * METADATA_COPIES);
    List<Detail> details = new ArrayList<>();
    details.add(StorageModel.detail("parityBytes", "Parity or mirror copies", sums[1]));
    details.add(StorageModel.detail("metadataBytes", "Metadata, roughly", metadata));
    details.add(StorageModel.detail("rawDiskBytes", "Raw disk needed", rawBytes + metadata));
    if (model.deduplicates()) {
      long ram = entries * ZfsModel.RAM_PER_ENTRY;
      details.add(StorageModel.detail("dedupTableEntries", "Dedup table entries", entries));
      details.add(StorageModel.detail("dedupTableRamBytes", "RAM for the dedup table", ram));
    }
    return details;
  }

  @Override
  public List<HistogramRow> histogram() {
    List<HistogramRow> rows = new ArrayList<>();
    for (int power = 0; power < Long.SIZE; power++) {
      int row = power * ROW;
      if (histogram[row] > 0) {
        rows.add(new HistogramRow(1L << power, usage(row), usage(row + USAGE)));
      }
    }
    return rows;
  }
}
