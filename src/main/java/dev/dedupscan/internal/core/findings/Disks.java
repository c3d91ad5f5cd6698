package dev.dedupscan.internal.core.findings;

import dev.dedupscan.internal.core.util.SplitMix;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The disks of a scan, whose ranges each add to their file systems. Not thread-safe. */
final class Disks implements Serializable {
  /** The most file systems that are kept. */
  static final int LIMIT = 20_000;

  private final Map<Long, Entry> byId = new LinkedHashMap<>();
  private int fileSystems;

  private record Entry(String path, Map<String, FoundFileSystem> byPlace) implements Serializable {
    /**
     * If one run could not divide the disk, what another found in its parts covers only some of
     * them.
     */
    List<FoundFileSystem> fileSystems() {
      FoundFileSystem whole = byPlace.get(FoundFileSystem.WHOLE_DISK);
      return whole != null && whole.countedWholeBecause() != null
          ? List.of(whole)
          : byPlace.values().stream().sorted(Disks::comparePlaces).toList();
    }
  }

  void add(FoundDisk disk) {
    for (FoundFileSystem found : disk.found()) {
      Entry entry = byId.get(disk.id());
      if (entry != null && entry.byPlace.containsKey(found.place())) {
        entry.byPlace.merge(found.place(), found, FoundFileSystem::plus);
      } else if (fileSystems < LIMIT) {
        fileSystems++;
        byId.computeIfAbsent(disk.id(), first -> new Entry(disk.path(), new HashMap<>()))
            .byPlace
            .put(found.place(), found);
      }
    }
  }

  /** Adds a disk of another scan, which is another disk even if it has the same path. */
  void addApart(FoundDisk disk) {
    long id = disk.id();
    while (byId.containsKey(id)) {
      id = SplitMix.of(id, fileSystems);
    }
    add(new FoundDisk(id, disk.path(), disk.found()));
  }

  void remove(long id) {
    Entry removed = byId.remove(id);
    fileSystems -= removed == null ? 0 : removed.byPlace.size();
  }

  /** Partitions come in order of number, and then logical volumes in order of name. */
  private static int comparePlaces(FoundFileSystem one, FoundFileSystem other) {
    int order = Integer.compare(rank(one.place()), rank(other.place()));
    return order != 0 ? order : one.place().compareTo(other.place());
  }

  private static int rank(String place) {
    return place.startsWith("partition ") ? place.length() : Integer.MAX_VALUE;
  }

  /** In order of path. */
  List<FoundDisk> list() {
    if (byId.isEmpty()) {
      return List.of();
    }
    List<FoundDisk> disks = new ArrayList<>();
    byId.forEach((id, entry) -> disks.add(new FoundDisk(id, entry.path, entry.fileSystems())));
    disks.sort(Comparator.comparing(FoundDisk::path));
    return disks;
  }
}
