package dev.dedupscan.internal.source.partition;

import static dev.dedupscan.internal.source.content.Structures.check;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.Mapping;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An LVM2 volume group, as far as it lies on one disk. */
final class VolumeGroup {
  private static final int SECTOR = 512;
  private static final int STRIPE_LIMIT = 100_000;
  private static final long SIZE_LIMIT = 1L << 60;
  private static final String INVALID = "its LVM metadata describes an impossible volume";

  private static final int DEPTH_LIMIT = 16;

  /** The keys by which a segment names the volumes that hold its data. */
  private static final List<String> PART_KEYS =
      List.of(
          "stripes",
          "raids",
          "raid0_lvs",
          "mirrors",
          "thin_pool",
          "pool",
          "origin",
          "cache_pool",
          "data",
          "vdo_pool",
          "writecache");

  final String id;
  final long version;

  private final String name;
  private final LvmSection text;
  private final long extentBytes;
  private final Map<String, LvmSection> logical;
  private final Map<String, Boolean> here = new HashMap<>();

  /** The members on this disk, by the names that the text gives them. */
  private final Map<String, Member> members = new HashMap<>();

  private int stripes;

  /** Where the extents of a physical volume lie. */
  private record Member(long start, long extents) {}

  VolumeGroup(LvmSection metadata) throws IOException {
    name = metadata.sections.keySet().iterator().next();
    text = metadata.section(name);
    logical = text.section("logical_volumes").sections;
    id = text.text("id");
    version = text.number("seqno");
    extentBytes = text.number("extent_size") * SECTOR;
    check(extentBytes > 0, INVALID);
  }

  /** Takes a physical volume of this disk, and says whether it is a member. */
  boolean add(PhysicalVolume volume) throws IOException {
    for (Map.Entry<String, LvmSection> listed :
        text.section("physical_volumes").sections.entrySet()) {
      if (listed.getValue().text("id").replace("-", "").equals(volume.id())) {
        long first = listed.getValue().number("pe_start") * SECTOR;
        long extents = listed.getValue().number("pe_count");
        check(
            first > 0 && first <= volume.size() && extents <= (volume.size() - first) / extentBytes,
            "its LVM extents reach past its end");
        check(
            members.put(listed.getKey(), new Member(volume.start() + first, extents)) == null,
            "two physical volumes have the same identifier");
        return true;
      }
    }
    return false;
  }

  /**
   * The volumes that a user sees and that have data on this disk, of unknown type so far. The
   * hidden ones are parts of pools, mirrors and caches, and may only look like file systems.
   */
  List<Region> volumes(String prefix) throws IOException {
    Set<String> origins = new HashSet<>();
    Set<String> stores = new HashSet<>();
    for (LvmSection segment :
        Iterables.concat(
            Iterables.transform(logical.values(), volume -> volume.sections.values()))) {
      origins.addAll(
          segment.list("type").contains("snapshot")
              ? segment.list("origin")
              : segment.list("external_origin"));
      stores.addAll(segment.list("cow_store"));
      stores.addAll(segment.list("merging_store"));
    }
    List<Region> volumes = new ArrayList<>();
    for (Map.Entry<String, LvmSection> entry : logical.entrySet()) {
      String own = entry.getKey();
      LvmSection volume = entry.getValue();
      // A snapshot goes by the name of its hidden store. The visible volume that joins that to the
      // origin has no data.
      boolean joint =
          volume.sections.values().stream()
              .anyMatch(segment -> segment.list("type").contains("snapshot"));
      if ((volume.list("status").contains("VISIBLE") || stores.contains(own)) && !joint) {
        String doubt =
            origins.contains(own)
                ? "it is the origin of a snapshot, which may still need its free space"
                : stores.contains(own) ? "it is a logical volume of type snapshot" : null;
        Region region = volume(prefix + name + "/" + own, volume, doubt);
        if (region.isPlaced() || liesHere(own, 0)) {
          volumes.add(region);
        }
      }
    }
    check(!Region.overlap(volumes), "its logical volumes overlap");
    return volumes;
  }

  /**
   * Whether a physical volume is on this disk, or a logical one has some of its extents or parts
   * here.
   */
  private boolean liesHere(String volume, int depth) {
    Boolean known = members.containsKey(volume) ? Boolean.TRUE : here.get(volume);
    LvmSection section = logical.get(volume);
    if (known != null || section == null || depth > DEPTH_LIMIT) {
      return Boolean.TRUE.equals(known);
    }
    // This ends a loop in damaged metadata.
    here.put(volume, false);
    boolean found =
        section.sections.values().stream()
            .flatMap(segment -> PART_KEYS.stream().flatMap(key -> segment.list(key).stream()))
            .anyMatch(part -> liesHere(part, depth + 1));
    here.put(volume, found);
    return found;
  }

  /** The mirrors that have a leg on this disk. */
  List<MirrorLeg> mirrorLegs() {
    List<MirrorLeg> legs = new ArrayList<>();
    logical.forEach(
        (own, volume) -> {
          for (LvmSection segment : volume.sections.values()) {
            List<String> images = new ArrayList<>(segment.list("raids"));
            images.addAll(segment.list("mirrors"));
            images.removeIf(image -> !liesHere(image, 0));
            if (!images.isEmpty()
                && segment.list("type").stream().anyMatch(type -> type.matches("mirror|raid1.*"))) {
              legs.add(
                  new MirrorLeg(
                      SplitMix.of(id + own),
                      SplitMix.of(images.toString()),
                      true,
                      "the logical volumes of " + name));
            }
          }
        });
    return legs;
  }

  private Region volume(String place, LvmSection volume, @Nullable String knownDoubt)
      throws IOException {
    List<Mapping.Segment> segments = new ArrayList<>();
    String doubt = null;
    long extents = 0;
    for (LvmSection segment : volume.sections.values()) {
      long count = segment.number("extent_count");
      check(segment.number("start_extent") == extents && count > 0, INVALID);
      extents += count;
      check(extents <= SIZE_LIMIT / extentBytes, INVALID);
      String type = segment.text("type");
      if (!type.equals("striped")) {
        doubt = "it is a logical volume of type " + Ascii.truncate(type, 40, "...");
      } else if (!addSegment(segment, count, segments)) {
        doubt = "some of it lies on another disk";
      }
    }
    check(extents > 0, INVALID);
    return doubt == null
        ? Region.undivided(place, new Mapping(segments), Region.UNKNOWN, knownDoubt)
        : Region.unplaced(place, extents * extentBytes, Region.UNKNOWN, doubt);
  }

  /** Returns false if it is not all on this disk. A linear segment is one with a single stripe. */
  private boolean addSegment(LvmSection segment, long extents, List<Mapping.Segment> to)
      throws IOException {
    List<String> pairs = segment.list("stripes");
    long count = segment.number("stripe_count");
    check(count > 0 && pairs.size() == 2 * count && extents % count == 0, INVALID);
    stripes += pairs.size() / 2;
    check(
        stripes <= STRIPE_LIMIT, "its logical volumes have more than the limit of 100,000 stripes");
    long stripeBytes = extents / count * extentBytes;
    long chunk = count == 1 ? stripeBytes : segment.number("stripe_size") * SECTOR;
    check(chunk > 0 && stripeBytes % chunk == 0, INVALID);
    List<Long> starts = new ArrayList<>();
    for (int i = 0; i < pairs.size(); i += 2) {
      Member member = members.get(pairs.get(i));
      if (member == null) {
        return false;
      }
      long first = LvmSection.toNumber(pairs.get(i + 1));
      check(first + extents / count <= member.extents, INVALID);
      starts.add(member.start + first * extentBytes);
    }
    to.add(new Mapping.Segment(extents * extentBytes, chunk, starts));
    return true;
  }
}
