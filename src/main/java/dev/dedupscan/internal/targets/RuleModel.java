package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Tail;
import dev.dedupscan.internal.block.WritePlace;
import dev.dedupscan.internal.util.LongArrays;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.TargetResult;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A system that a few allocation rules describe. docs/targets.md defines each. */
sealed class RuleModel implements StorageModel permits VdoModel, CephModel {
  static final ParameterKey COMPRESSION =
      new ParameterKey(
          "compression", "off, or a codec such as lz4, lz4hc:9, zstd:3 or deflate:6", "codec");
  static final ParameterKey DEDUP = new ParameterKey("dedup", "on or off", "deduplication");
  private static final ParameterKey BLOCK_SIZE =
      new ParameterKey("block-size", "a size from 512 to 16m");
  private static final ParameterKey TAIL = new ParameterKey("tail", "pad or keep");
  private static final ParameterKey ZEROS = new ParameterKey("zeros", "free or stored");
  private static final ParameterKey SECTIONS = new ParameterKey("sections", "a count from 1 to 64");
  static final ParameterKey HEADER = new ParameterKey("header", "a size from 0 to the block size");
  private static final ParameterKey MIN_SAVING =
      new ParameterKey("min-saving", "a percentage from 0% to 100%, with its sign, such as 12.5%");
  private static final ParameterKey ROUND_UP = new ParameterKey("round-up", "a size from 1 to 16m");
  private static final ParameterKey BUCKETS =
      new ParameterKey(
          "buckets", "a list of up to 1024 sizes, of which the largest is the block size");
  private static final ParameterKey MAX_REFERENCES =
      new ParameterKey("max-references", "a count from 1 to " + Integer.MAX_VALUE);

  static final List<ParameterKey> KEYS =
      List.of(
          BLOCK_SIZE,
          TAIL,
          COMPRESSION,
          SECTIONS,
          DEDUP,
          ZEROS,
          HEADER,
          MIN_SAVING,
          ROUND_UP,
          BUCKETS,
          Packing.SIZE,
          Packing.HEADER,
          Packing.LIMIT,
          MAX_REFERENCES);

  private static final int MAX_BUCKETS = 1024;
  private static final int MAX_SECTIONS = 64;
  private static final int MILLION = 1_000_000;
  private static final Pattern PERCENTAGE = Pattern.compile("(\\d{1,3}(?:\\.\\d{1,4})?) *%");

  private final Cut cut;
  private final boolean dedup;
  private final boolean storesZeros;
  private final int header;
  private final int minSavingPerMillion;
  private final int roundUp;
  private final int[] buckets;
  private final long maxReferences;
  private final @Nullable Packing packing;

  RuleModel(ParameterValues settings) {
    this(settings, RuleModel::parseCodec, cut -> cut);
  }

  /** For a system with its own names for codecs, or with more to its cut than the rules say. */
  RuleModel(
      ParameterValues settings, Function<String, String> codecParser, UnaryOperator<Cut> ownCut) {
    settings.orElse(TAIL, "pad").orElse(COMPRESSION, "lz4");
    settings.orElse(DEDUP, "on").orElse(ZEROS, "free");
    int blockSize = settings.size(BLOCK_SIZE, Cut.MIN_BLOCK_SIZE, Cut.MAX_BLOCK_SIZE);
    Tail tail = settings.choice(TAIL, "pad", "keep").equals("pad") ? Tail.PAD : Tail.KEEP;
    String codec = settings.read(COMPRESSION, codecParser::apply, name -> name);
    int sections = settings.has(SECTIONS) ? settings.count(SECTIONS, 1, MAX_SECTIONS) : 1;
    List<String> codecs =
        codec.equals("off") ? List.of() : List.of(Codecs.inSections(sections, codec));
    cut = ownCut.apply(new Cut(blockSize, tail, codecs));
    dedup = settings.isOn(DEDUP);
    storesZeros = settings.choice(ZEROS, "free", "stored").equals("stored");
    header = settings.has(HEADER) ? settings.size(HEADER, 0, blockSize) : 0;
    minSavingPerMillion = settings.has(MIN_SAVING) ? readMinSaving(settings) : 0;
    roundUp = settings.has(ROUND_UP) ? settings.size(ROUND_UP, 1, Cut.MAX_BLOCK_SIZE) : 1;
    buckets = settings.has(BUCKETS) ? readBuckets(settings, blockSize) : new int[0];
    maxReferences =
        settings.has(MAX_REFERENCES)
            ? settings.count(MAX_REFERENCES, 1, Integer.MAX_VALUE)
            : Long.MAX_VALUE;
    packing = Packing.read(settings, maxReferences);
    if (buckets.length > 0 && (packing != null || blockSize % roundUp != 0)) {
      throw settings.wrong(
          packing != null ? Packing.SIZE : ROUND_UP, "it conflicts with buckets, so remove one");
    }
  }

  static String parseCodec(String text) {
    Boolean on = ParameterValues.parseSwitch(text);
    return on == null ? Codecs.canonical(text) : on ? "lz4" : "off";
  }

  private static int readMinSaving(ParameterValues settings) {
    return settings.read(
        MIN_SAVING,
        RuleModel::parsePerMillion,
        share -> BigDecimal.valueOf(share, 4).stripTrailingZeros().toPlainString() + "%");
  }

  /** The sign is required, since 0.5 could be half or half a percent. */
  private static @Nullable Integer parsePerMillion(String text) {
    Matcher match = PERCENTAGE.matcher(text.equals("0") ? "0%" : text);
    if (!match.matches()) {
      return null;
    }
    int share = new BigDecimal(match.group(1)).movePointRight(4).intValue();
    return share <= MILLION ? share : null;
  }

  private static int[] readBuckets(ParameterValues settings, int blockSize) {
    long[] sizes =
        settings.read(
            BUCKETS,
            text -> Stream.of(text.split(",", -1)).mapToLong(Sizes::parse).sorted().toArray(),
            all -> LongStream.of(all).mapToObj(Sizes::asOption).collect(Collectors.joining(",")));
    if (sizes.length > MAX_BUCKETS || sizes[0] == 0 || sizes[sizes.length - 1] != blockSize) {
      throw settings.wrong(
          BUCKETS, "write " + BUCKETS.allowed() + " (" + Sizes.asOption(blockSize) + ")");
    }
    return LongStream.of(sizes).distinct().mapToInt(size -> (int) size).toArray();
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
  public List<String> assumptions() {
    return dedup ? List.of("All the data is in one dedup domain.") : List.of();
  }

  @Override
  public long cost(Block block, long references) {
    int size = storedSize(block);
    if (packing == null || !packing.takes(size)) {
      return copies(references) * unpackedSize(size);
    }
    int share = packing.share(size);
    return dedup
        ? references / maxReferences * packing.size()
            + (references % maxReferences == 0 ? 0 : share)
        : references * share;
  }

  boolean stores(Block block) {
    return block.kind == BlockKind.DATA || (block.kind == BlockKind.ZERO && storesZeros);
  }

  /** One copy after compression and rounding, before buckets or packing. */
  private int storedSize(Block block) {
    if (!stores(block)) {
      return 0;
    }
    long size = cut.tail().compressedLength(block.length);
    long rest = roundedUp(block.length - size);
    if (!cut.codecs().isEmpty() && size > 0) {
      long compressed = (long) block.sizes[0] + header;
      if (savesEnough(compressed, size * (MILLION - minSavingPerMillion) / MILLION)) {
        size = Math.min(size, compressed);
      }
    }
    return (int) (roundedUp(size) + rest);
  }

  boolean savesEnough(long compressed, long limit) {
    return compressed <= limit;
  }

  final long roundedUp(long size) {
    return Sizes.roundUp(size, roundUp);
  }

  private long unpackedSize(int size) {
    if (size > 0 && buckets.length > 0) {
      return buckets[bucketOf(size)];
    }
    return packing == null ? size : Sizes.roundUp(size, packing.size());
  }

  private int bucketOf(int size) {
    int found = Arrays.binarySearch(buckets, size);
    return found >= 0 ? found : -found - 1;
  }

  private long copies(long references) {
    return dedup ? Sizes.ceilDiv(references, maxReferences) : references;
  }

  @Override
  public @Nullable Allocator newAllocator() {
    return packing == null && buckets.length == 0 ? null : new RuleAllocator();
  }

  @Override
  public Sums sums() {
    long period = dedup ? maxReferences : BlockSum.PER_REFERENCE;
    long largest = unpackedSize((int) Sizes.roundUp(cut.blockSize(), roundUp));
    BlockSum space = new BlockSum(this::cost, period, 0, largest);
    if (packing == null) {
      return new Sums(space, 0, (long) buckets.length * cut.blockSize(), List.of());
    }
    BlockSum fragments = new BlockSum(this::fragments, period, 0, 1);
    return new Sums(
        space, packing.size(), (long) Packing.Packer.BINS * packing.size(), List.of(fragments));
  }

  private long fragments(Block block, long references) {
    return packing != null && packing.takes(storedSize(block)) ? copies(references) : 0;
  }

  @Override
  public List<TargetResult.Detail> details(long[] sums, ScanFacts scan) {
    return packing == null
        ? List.of()
        : List.of(StorageModel.detail("fragments", "Fragments offered for packing", sums[0]));
  }

  /** Packs fragments into physical blocks, or fills whole blocks with buckets of one size. */
  private final class RuleAllocator implements Allocator {
    private final long[] bucketCounts = new long[buckets.length];
    private final Packing.@Nullable Fragments fragments =
        packing == null ? null : new Packing.Fragments(packing);
    private final @Nullable WriteOrder order =
        packing == null || !cut.samplesOrder() ? null : new WriteOrder(packing, dedup);
    private long plainBytes;

    @Override
    public void add(Block block) {
      int size = storedSize(block);
      if (size > 0 && buckets.length > 0) {
        bucketCounts[bucketOf(size)] += copies(block.references);
      } else if (fragments == null || packing == null || !packing.takes(size)) {
        plainBytes += copies(block.references) * unpackedSize(size);
      } else if (dedup) {
        fragments.addShared(size, block.references);
      } else {
        fragments.addCopies(size, block.references);
      }
    }

    @Override
    public void addOrdered(Block block, WritePlace place) {
      if (order != null) {
        order.add(place, storedSize(block), block.references);
      }
    }

    @Override
    public void merge(Allocator sameModel) {
      RuleAllocator other = (RuleAllocator) sameModel;
      plainBytes += other.plainBytes;
      LongArrays.add(bucketCounts, other.bucketCounts);
      if (fragments != null) {
        fragments.merge(Objects.requireNonNull(other.fragments));
      }
      if (order != null) {
        order.merge(Objects.requireNonNull(other.order));
      }
    }

    @Override
    public long allocatedBytes() {
      long bytes = plainBytes + (fragments == null ? 0 : fragments.packedBytes(order));
      for (int i = 0; i < buckets.length; i++) {
        bytes += Sizes.roundUp(bucketCounts[i] * buckets[i], cut.blockSize());
      }
      return bytes;
    }
  }
}
