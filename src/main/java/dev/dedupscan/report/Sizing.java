package dev.dedupscan.report;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Longs;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What turns a stored size into capacity to buy. Immutable: each {@code with} method returns a
 * changed copy, or throws {@link IllegalArgumentException}.
 *
 * <pre>{@code
 * CapacityPlan plan = Sizing.TODAY.withGrowth(0.2, 3).withFill(0.8).withParity(8, 2).planFor(target);
 * }</pre>
 */
public final class Sizing {
  /** No growth, no free space, and no protection but that of a ZFS layout. */
  public static final Sizing TODAY = new Sizing(0, 0, 1, null);

  private static final int MAX_YEARS = 50;
  private static final int MAX_GROWTH_FACTOR = 10_000;
  private static final int MAX_COPIES = 16;
  private static final int MAX_DISKS = 255;
  private static final double ZFS_LEAST_RESERVE = 128L << 20;
  private static final double ZFS_MOST_RESERVE = 128L << 30;

  /** The details that come on top of file data. Only ZFS's includes its own parity. */
  private static final List<String> METADATA =
      List.of("metadataBytes", "checksumBytes", "blockMapBytes", "fileSystemBytes");

  private final double growth;
  private final double years;
  private final double fill;
  private final @Nullable Protection protection;

  private Sizing(double growth, double years, double fill, @Nullable Protection protection) {
    this.growth = growth;
    this.years = years;
    this.fill = fill;
    this.protection = protection;
  }

  /** Compounds a yearly growth, such as 0.2 for 20%, over up to 50 years. */
  public Sizing withGrowth(double perYear, double overYears) {
    checkArgument(perYear >= 0, "growth cannot be negative, since today's data must fit too");
    checkArgument(overYears >= 0 && overYears <= MAX_YEARS, "plan for 0 to %s years", MAX_YEARS);
    checkArgument(
        StrictMath.pow(1 + perYear, overYears) <= MAX_GROWTH_FACTOR,
        "that is over the limit of 10,000 times today's data; lower the growth or the years");
    return new Sizing(perYear, overYears, fill, protection);
  }

  /** Sets how full the storage may become, from 0.1 to 1. */
  public Sizing withFill(double limit) {
    checkArgument(limit >= 0.1 && limit <= 1, "the fill limit is from 10% to 100%, such as 80%");
    return new Sizing(growth, years, limit, protection);
  }

  /** Protects by whole copies: 1 for no protection, 2 for a mirror, and up to 16. */
  public Sizing withCopies(int copies) {
    checkArgument(copies >= 1 && copies <= MAX_COPIES, "keep 1 to %s copies", MAX_COPIES);
    return new Sizing(growth, years, fill, Protection.ofCopies(copies));
  }

  /** Protects by parity or erasure coding, such as 8 data and 2 parity disks. */
  public Sizing withParity(int dataDisks, int parityDisks) {
    checkArgument(
        dataDisks >= 1 && parityDisks >= 0 && dataDisks <= MAX_DISKS - parityDisks,
        "a group has at least 1 data disk, and at most %s disks in all",
        MAX_DISKS);
    double factor = (double) (dataDisks + parityDisks) / dataDisks;
    return new Sizing(growth, years, fill, new Protection(dataDisks + "+" + parityDisks, factor));
  }

  /** The growth in one year, such as 0.2. */
  public double growth() {
    return growth;
  }

  /** The years of growth. */
  public double years() {
    return years;
  }

  /** How full the storage may become, such as 0.8. */
  public double fill() {
    return fill;
  }

  /** The protection that was asked for, in the words of {@link CapacityPlan#protection}. */
  public @Nullable String protection() {
    return protection == null ? null : protection.name();
  }

  /** The plan for a plain stored size. Null if a figure would reach 8 EiB. */
  public @Nullable CapacityPlan planFor(Figure storedBytes) {
    return plan(storedBytes, null, protection, false);
  }

  /**
   * The plan for a target. A ZFS mirror or RAID-Z keeps its own protection, at the rate that this
   * data gets. Null if the stored size was not computed, or a figure would reach 8 EiB.
   */
  public @Nullable CapacityPlan planFor(TargetResult target) {
    Figure stored = target.storedBytes();
    if (stored == null) {
      return null;
    }
    Protection layout = Protection.ofLayout(target);
    // A repository's size has its metadata already.
    for (String key : target.detail("repositoryBytes") == null ? METADATA : List.<String>of()) {
      stored = plus(stored, target.detail(key), layout == null ? 1 : layout.factor());
    }
    return layout == null
        ? plan(stored, null, protection, target.parameters().containsKey("ashift"))
        : plan(stored, target.detail("rawDiskBytes"), layout, true);
  }

  private static Figure plus(Figure sum, @Nullable Figure more, double divisor) {
    return more == null
        ? sum
        : new Figure(
            sum.value() + Math.round(more.value() / divisor),
            sum.low() + Math.round(more.low() / divisor),
            sum.high() + Math.round(more.high() / divisor),
            sum.estimated() || more.estimated());
  }

  /** {@code rawToday} is the stored size with protection, where the target has measured that. */
  private @Nullable CapacityPlan plan(
      Figure stored, @Nullable Figure rawToday, @Nullable Protection kept, boolean zfs) {
    double grown = StrictMath.pow(1 + growth, years);
    DoubleUnaryOperator reserved =
        bytes -> zfs ? Math.max(0, zfsReserve(bytes * grown) - bytes * grown * (1 / fill - 1)) : 0;
    DoubleUnaryOperator pool = bytes -> bytes * grown / fill + reserved.applyAsDouble(bytes);
    double nominal = kept == null ? 1 : kept.factor();
    double factor =
        rawToday == null || stored.value() == 0
            ? nominal
            : (double) rawToday.value() / stored.value();
    // The raw size's own interval covers the doubt in the factor too.
    Figure raw =
        rawToday == null
            ? map(stored, bytes -> pool.applyAsDouble(bytes) * factor)
            : map(rawToday, bytes -> pool.applyAsDouble(bytes / factor) * factor);
    return raw.high() == Long.MAX_VALUE
        ? null
        : new PlannedCapacity(
            stored,
            map(stored, bytes -> bytes * grown),
            map(stored, bytes -> bytes * grown / fill),
            map(stored, reserved),
            new Figure(raw.value(), raw.low(), raw.high(), raw.estimated() || stored.estimated()),
            kept == null ? null : kept.name());
  }

  /**
   * What a pool holds back when it is just large enough for so many bytes. That is 1/32 of the pool
   * within two bounds, and never more than half of it.
   */
  private static double zfsReserve(double bytes) {
    return Math.min(ZFS_MOST_RESERVE, Math.max(bytes / 31, Math.min(bytes, ZFS_LEAST_RESERVE)));
  }

  private static Figure map(Figure bytes, DoubleUnaryOperator step) {
    long value = Math.round(step.applyAsDouble((double) bytes.value()));
    long fromLow = Math.round(step.applyAsDouble((double) bytes.low()));
    long fromHigh = Math.round(step.applyAsDouble((double) bytes.high()));
    // The reserve can fall as the size rises.
    long low = Longs.min(value, fromLow, fromHigh);
    long high = Longs.max(value, fromLow, fromHigh);
    return new Figure(value, low, high, bytes.estimated());
  }
}
