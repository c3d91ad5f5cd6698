package dev.dedupscan.internal.source.partition;

import static dev.dedupscan.internal.source.content.Structures.check;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Divides a disk into {@link Region}s, and says what each holds. Whatever is damaged, ambiguous or
 * past a limit stays in one piece, with the reason.
 */
public final class DiskLayout {
  private static final int REGION_LIMIT = 4096;

  /** A logical volume may hold a guest's disk, which has logical volumes of its own. */
  private static final int DEPTH_LIMIT = 3;

  private static final int PHYSICAL_LIMIT = 16;
  private static final int ALIGNMENT = 4096;
  private static final String NO_SIGNATURE = "its content is not recognised";

  /** Such as "partition 1 starts at sector 63", for each partition that is off a 4 KiB boundary. */
  public final List<String> misaligned = new ArrayList<>();

  /** The mirrors of which it holds a leg. */
  public final Set<MirrorLeg> mirrorLegs = new LinkedHashSet<>();

  public final Region root;

  private int regions;

  public DiskLayout(Content disk) {
    root = divide(Region.WHOLE_DISK, Mapping.linear(0, disk.size()), disk, 0);
  }

  /** Whether these first bytes of a file are those of a disk or a file system. */
  public static boolean startsIn(ByteBuffer head) {
    return Signature.isAnyIn(head)
        || PartitionTable.startsIn(head)
        || PartitionTable.hasGptHeader(head);
  }

  /** The same, in one small read. */
  public static boolean startsIn(Content file) throws IOException {
    return startsIn(Signature.headOf(file));
  }

  /** Whether anything at all was recognised. */
  public boolean isDisk() {
    return !NO_SIGNATURE.equals(root.doubt());
  }

  /** Describes a disk or a logical volume, either of which may have a partition table. */
  private Region divide(String place, Mapping mapping, Content outer, int depth) {
    Content bytes = mapping.view(outer);
    String prefix = depth == 0 ? "" : place + " ";
    String type = Region.UNKNOWN;
    try {
      check(depth < DEPTH_LIMIT, "it lies deeper than the limit of two volume groups");
      List<Signature> signatures = signaturesOf(bytes);
      ByteBuffer head = Signature.headOf(bytes);
      PartitionTable table = PartitionTable.read(bytes, head);
      List<Region> inner;
      if (table != null) {
        for (Signature other : signatures) {
          check(
              other.goesWithPartitionTable() || table.covers(other.offset()),
              "it has both a partition table and the signature of " + other.type());
        }
        inner = partitions(table, prefix, bytes, depth);
      } else if (isPhysicalVolume(signatures)) {
        type = Signature.LVM;
        PhysicalVolume volume =
            PhysicalVolume.read(place, bytes, 0, bytes.size(), signatures.get(0).offset());
        inner = logicalVolumes(List.of(volume), prefix, bytes, depth);
      } else {
        check(
            !signatures.isEmpty() || !PartitionTable.hasGptHeader(head),
            "its GPT has no protective MBR");
        return identified(place, mapping, signatures);
      }
      check(!inner.isEmpty(), "it holds no partition or volume with files");
      return new Region(place, mapping.size(), mapping, type, null, inner);
    } catch (IOException e) {
      return Region.undivided(place, mapping, type, Structures.reason(e));
    }
  }

  private List<Signature> signaturesOf(Content bytes) throws IOException {
    List<Signature> signatures = Signature.allOf(bytes);
    // Any further signature only shows through the first, or is left from an earlier use.
    MirrorLeg leg = signatures.isEmpty() ? null : MirrorLeg.of(signatures.get(0), bytes);
    if (leg != null) {
      mirrorLegs.add(leg);
    }
    return signatures;
  }

  private static boolean isPhysicalVolume(List<Signature> signatures) {
    return signatures.size() == 1 && signatures.get(0).type().equals(Signature.LVM);
  }

  private static Region identified(String place, Mapping mapping, List<Signature> signatures) {
    if (signatures.isEmpty()) {
      return Region.undivided(place, mapping, Region.UNKNOWN, NO_SIGNATURE);
    }
    Signature first = signatures.get(0);
    String doubt =
        first.doubt() == null && signatures.size() > 1
            ? "it also has the signature of " + signatures.get(1).type()
            : first.doubt();
    return Region.undivided(place, mapping, first.type(), doubt);
  }

  private List<Region> partitions(PartitionTable table, String prefix, Content disk, int depth)
      throws IOException {
    count(table.partitions().size());
    List<Region> found = new ArrayList<>();
    List<PhysicalVolume> volumes = new ArrayList<>();
    for (PartitionTable.Partition partition : table.partitions()) {
      String place = prefix + "partition " + partition.number();
      if (partition.use() == PartitionTable.Use.RESERVED) {
        continue;
      }
      if (partition.start() % ALIGNMENT != 0) {
        misaligned.add(place + " starts at sector " + partition.start() / table.sectorBytes());
      }
      long size = partition.end() - partition.start();
      Mapping mapping = Mapping.linear(partition.start(), size);
      if (partition.end() > disk.size()) {
        found.add(
            Region.unplaced(place, size, Region.UNKNOWN, "it reaches past the end of the disk"));
        continue;
      }
      String type = Region.UNKNOWN;
      try {
        check(
            partition.use() != PartitionTable.Use.DYNAMIC,
            "it belongs to a dynamic disk of Windows");
        List<Signature> signatures = signaturesOf(mapping.view(disk));
        if (isPhysicalVolume(signatures)) {
          type = Signature.LVM;
          check(
              volumes.size() < PHYSICAL_LIMIT,
              "the disk has more than the limit of 16 physical volumes");
          volumes.add(
              PhysicalVolume.read(
                  place, disk, partition.start(), size, signatures.get(0).offset()));
        } else {
          Region region = identified(place, mapping, signatures);
          // Swap has nothing else to check, and an encrypted volume may have left the header of an
          // earlier one in place.
          boolean stale =
              region.doubt() == null
                  && region.type().equals("swap")
                  && partition.use() != PartitionTable.Use.SWAP;
          found.add(
              stale
                  ? Region.undivided(
                      place,
                      mapping,
                      "swap",
                      "it has a swap header, but its partition is of another type")
                  : region);
        }
      } catch (IOException e) {
        found.add(Region.undivided(place, mapping, type, Structures.reason(e)));
      }
    }
    found.addAll(logicalVolumes(volumes, prefix, disk, depth));
    return found;
  }

  /** The logical volumes on some physical ones, and those of the latter that give none. */
  private List<Region> logicalVolumes(
      List<PhysicalVolume> physical, String prefix, Content disk, int depth) {
    List<Region> found = new ArrayList<>();
    List<PhysicalVolume> left = new ArrayList<>(physical);
    try {
      for (VolumeGroup group : newestGroups(physical)) {
        List<PhysicalVolume> members = new ArrayList<>();
        for (PhysicalVolume volume : left) {
          if (group.add(volume)) {
            members.add(volume);
          }
        }
        List<Region> volumes = group.volumes(prefix);
        count(volumes.size());
        mirrorLegs.addAll(group.mirrorLegs());
        for (Region volume : volumes) {
          Region inside =
              volume.isPlaced()
                  ? divide(volume.place(), volume.mapping(), disk, depth + 1)
                  : volume;
          found.add(volume.doubt() == null ? inside : inside.countedWhole(volume.doubt()));
        }
        left.removeAll(volumes.isEmpty() ? List.of() : members);
      }
      check(left.isEmpty(), "no logical volume is known to lie on this disk");
    } catch (IOException e) {
      left.forEach(volume -> found.add(volume.countedWhole(Structures.reason(e))));
    }
    return found;
  }

  private static Collection<VolumeGroup> newestGroups(List<PhysicalVolume> physical)
      throws IOException {
    Map<String, VolumeGroup> groups = new LinkedHashMap<>();
    for (PhysicalVolume volume : physical) {
      if (volume.metadata() != null) {
        VolumeGroup group = new VolumeGroup(volume.metadata());
        groups.merge(group.id, group, (known, next) -> next.version > known.version ? next : known);
      }
    }
    return groups.values();
  }

  private void count(int more) throws IOException {
    regions += more;
    check(
        regions <= REGION_LIMIT,
        "the disk has more than the limit of 4,096 partitions and volumes");
  }
}
