package dev.dedupscan.internal.source.partition;

import dev.dedupscan.internal.core.findings.FoundFileSystem;
import dev.dedupscan.internal.source.content.Mapping;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A disk, a partition or a logical volume.
 *
 * @param place how reports call it, such as {@code partition 1} or {@code vg/lv}
 * @param mapping where it lies in the region around it; empty if that is not known
 * @param type what it holds, as blkid names that
 * @param doubt why it must be counted whole, or null if nothing speaks against reading its map
 * @param inner the regions that it is divided into, which never overlap
 */
public record Region(
    String place,
    long size,
    Mapping mapping,
    String type,
    @Nullable String doubt,
    List<Region> inner) {
  public static final String WHOLE_DISK = FoundFileSystem.WHOLE_DISK;
  public static final String UNKNOWN = "unknown";

  static Region undivided(String place, Mapping mapping, String type, @Nullable String doubt) {
    return new Region(place, mapping.size(), mapping, type, doubt, List.of());
  }

  /** A region whose bytes cannot be found, and so count with what lies between the others. */
  public static Region unplaced(String place, long size, String type, String doubt) {
    return new Region(place, size, new Mapping(List.of()), type, doubt, List.of());
  }

  public boolean isPlaced() {
    return mapping.size() > 0;
  }

  /** Whether it may have partitions or logical volumes that could not be read. */
  public boolean mayHideRegions() {
    return type.equals(UNKNOWN) || type.equals(Signature.LVM);
  }

  /** The same region and those inside it, with a reason why no map of theirs may be used. */
  Region countedWhole(String reason) {
    return new Region(
        place,
        size,
        mapping,
        type,
        inner.isEmpty() ? reason : doubt,
        inner.stream().map(region -> region.countedWhole(reason)).toList());
  }

  /** The same region, for content that holds nothing else. */
  public Region byItself() {
    return new Region(place, size, Mapping.linear(0, size), type, doubt, inner);
  }

  /** The ranges of this region that belong to no inner one, in order. */
  public List<Mapping> gaps() {
    List<Mapping> gaps = new ArrayList<>();
    long end = 0;
    for (Mapping.Stripe stripe : stripesOf(inner)) {
      gaps.add(Mapping.linear(end, stripe.start() - end));
      end = stripe.end();
    }
    gaps.add(Mapping.linear(end, size - end));
    gaps.removeIf(gap -> gap.size() == 0);
    return gaps;
  }

  static boolean overlap(List<Region> regions) {
    long end = 0;
    for (Mapping.Stripe stripe : stripesOf(regions)) {
      if (stripe.start() < end) {
        return true;
      }
      end = stripe.end();
    }
    return false;
  }

  private static List<Mapping.Stripe> stripesOf(List<Region> regions) {
    return regions.stream()
        .flatMap(region -> region.mapping.stripes().stream())
        .sorted(Comparator.comparingLong(Mapping.Stripe::start))
        .toList();
  }
}
