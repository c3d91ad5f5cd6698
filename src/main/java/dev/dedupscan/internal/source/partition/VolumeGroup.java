package dev.dedupscan.internal.source.partition;

import static dev.dedupscan.internal.source.content.Structures.check;

import com.google.common.base.Ascii;
import dev.dedupscan.internal.source.content.Mapping;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An LVM2 volume group, as far as it lies on one disk. */
final class VolumeGroup {
  private static final int SECTOR = 512;
  private static final int STRIPE_LIMIT = 100_000;
  private static final long SIZE_LIMIT = 1L << 60;
  private static final String INVALID = "its LVM metadata describes an impossible volume";

  final String id;
  final long version;

  private final String name;
  private final LvmSection text;
  private final long extentBytes;

  /** The members on this disk, by the names that the text gives them. */
  private final Map<String, Member> members = new HashMap<>();

  private int stripes;

  /** Where the extents of a physical volume lie. */
  private record Member(long start, long extents) {}

  VolumeGroup(LvmSection metadata) throws IOException {
    name = metadata.sections.keySet().iterator().next();
    text = metadata.section(name);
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
   * The volumes that a user sees, of unknown type so far. The hidden ones are parts of pools,
   * mirrors and caches, and may only look like file systems.
   */
  List<Region> volumes(String prefix) throws IOException {
    List<Region> volumes = new ArrayList<>();
    for (Map.Entry<String, LvmSection> volume :
        text.section("logical_volumes").sections.entrySet()) {
      if (volume.getValue().list("status").contains("VISIBLE")) {
        volumes.add(volume(prefix + name + "/" + volume.getKey(), volume.getValue()));
      }
    }
    check(!Region.overlap(volumes), "its logical volumes overlap");
    return volumes;
  }

  private Region volume(String place, LvmSection volume) throws IOException {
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
        ? Region.undivided(place, new Mapping(segments), Region.UNKNOWN, null)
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
