package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Tail;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.List;

/** OpenZFS 2.2 to 2.4, after {@code zio_write_compress} and {@code dmu_write_policy}. */
final class ZfsModel implements StorageModel {
  private static final ParameterKey RECORDSIZE =
      new ParameterKey("recordsize", "a power of two from 512 to 16m", "recsize");
  private static final ParameterKey VOLBLOCKSIZE =
      new ParameterKey(
          "volblocksize", "a power of two from 512 to 16m, in place of recordsize", "volblock");
  private static final ParameterKey COMPRESSION =
      new ParameterKey(
          "compression",
          "off, lz4, gzip-1 to gzip-9, zstd-1 to zstd-19, or zstd-fast-N",
          "compress");
  private static final ParameterKey DEDUP = new ParameterKey("dedup", "on or off");
  private static final ParameterKey VERSION =
      new ParameterKey("version", "2.2, 2.3 or 2.4, or a release like 2.3.1");

  static final List<ParameterKey> KEYS =
      List.of(
          RECORDSIZE,
          VOLBLOCKSIZE,
          COMPRESSION,
          DEDUP,
          ZfsLayout.ASHIFT,
          VERSION,
          ZfsLayout.LAYOUT,
          ZfsLayout.WIDTH);

  /** What {@link #physicalSize} gives for a block that is not stored. */
  static final int HOLE = -1;

  /** What {@link #physicalSize} gives for a block that fits in its own pointer. */
  static final int EMBEDDED = 0;

  static final int RAM_PER_ENTRY = 320;

  private static final int POINTER_PAYLOAD = 112;

  private final Cut cut;
  private final ZfsCompression compression;
  private final ZfsLayout layout;
  private final boolean dedup;
  private final boolean since23;
  private final boolean embeds;
  private final boolean dropsZeros;

  ZfsModel(ParameterValues settings) {
    if (settings.has(VOLBLOCKSIZE) && settings.layer(VOLBLOCKSIZE) == settings.layer(RECORDSIZE)) {
      throw settings.wrong(VOLBLOCKSIZE, "set recordsize for files or volblocksize, not both");
    }
    boolean zvol = settings.layer(VOLBLOCKSIZE) > settings.layer(RECORDSIZE);
    ParameterKey sizeKey = zvol ? VOLBLOCKSIZE : RECORDSIZE;
    int blockSize = settings.size(sizeKey, Cut.MIN_BLOCK_SIZE, Cut.MAX_BLOCK_SIZE);
    if (Integer.bitCount(blockSize) != 1) {
      throw settings.wrong(sizeKey, "write " + sizeKey.allowed());
    }
    compression = settings.read(COMPRESSION, ZfsCompression::parse, ZfsCompression::name);
    cut = new Cut(blockSize, zvol ? Tail.PAD : Tail.ZFS, compression.codecs(blockSize));
    dedup = settings.isOn(DEDUP);
    layout = ZfsLayout.read(settings);
    String version =
        settings.read(
            VERSION, text -> text.matches("2\\.[234](\\.\\d{1,2})?") ? text : null, text -> text);
    since23 = !version.startsWith("2.2");
    boolean since233 = since23 && !version.matches("2\\.3\\.[012]");
    embeds = !dedup || since233;
    dropsZeros = compression.isOn() || (dedup && since233);
  }

  /** PSIZE, or {@link #HOLE} or {@link #EMBEDDED}. */
  int physicalSize(Block block) {
    if (block.kind() == BlockKind.HOLE || (block.kind() == BlockKind.ZERO && dropsZeros)) {
      return HOLE;
    }
    int length = block.length();
    int budget = length - length / 8;
    if (since23) {
      budget = Math.max(POINTER_PAYLOAD, budget - budget % layout.sector());
    }
    int output = compression.output(block, budget);
    if (output > budget) {
      return length;
    }
    if (output <= POINTER_PAYLOAD && embeds) {
      return EMBEDDED;
    }
    return (int) Math.min(length, layout.allocated(output));
  }

  /** Whether a block that shrinks enough is kept in its pointer. */
  boolean embeds() {
    return embeds;
  }

  ZfsLayout layout() {
    return layout;
  }

  /** A key and a value, before the table's own compression. Fast dedup has the smaller value. */
  int tableEntryBytes() {
    return 40 + (since23 ? 72 : 256);
  }

  @Override
  public Cut cut() {
    return cut;
  }

  @Override
  public boolean deduplicates() {
    return dedup;
  }

  @Override
  public long cost(Block block, long references) {
    long copies = dedup ? Math.min(1, references) : references;
    return copies * layout.allocated(Math.max(0, physicalSize(block)));
  }

  @Override
  public TargetFold newFold() {
    return new ZfsFold(this);
  }

  @Override
  public Amounts amounts() {
    return ZfsFold.amounts(this);
  }

  @Override
  public List<TargetResult.Detail> details(long[] sums, long files) {
    return ZfsFold.details(this, sums, files);
  }

  @Override
  public boolean hasHistogram() {
    return true;
  }

  @Override
  public List<String> assumptions() {
    List<String> assumptions = new ArrayList<>();
    if (cut.tail() == Tail.PAD) {
      assumptions.add("Each file or device is one sparse zvol, without a reservation.");
    }
    if (compression.family() == ZfsCompression.Family.LZ4
        || compression.family() == ZfsCompression.Family.ZSTD) {
      assumptions.add("ZFS bundles an older encoder, whose sizes may differ slightly.");
    }
    if (dedup) {
      assumptions.add(
          "All the data is in one pool. Its dedup table needs "
              + RAM_PER_ENTRY
              + " bytes of RAM an entry, the OpenZFS rule of thumb.");
    }
    return assumptions;
  }
}
