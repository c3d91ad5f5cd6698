package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Measures the saving that linked clones have already. A sector of a base that n clones still show
 * is counted n times by the scan and stored once, so it adds n - 1 sectors. Only tables are read.
 */
final class SharedBases {
  /** Sectors are marked a window at a time, which bounds each bit set to 2 MiB. */
  private static final long WINDOW = 8 * Sizes.GIB;

  /** The most layers and extents that are remembered, over all clones. */
  private static final int PART_LIMIT = 50_000;

  private static final String TOO_MANY_PARTS =
      "Linked clones have more than 50,000 bases and extents in all, so the bytes that they share"
          + " are understated.";

  private final FileAccess access;
  private final WalkContext context;
  private final Map<FileInfo.Identity, List<Use>> usesByBase = new HashMap<>();
  private final Set<FileInfo.Identity> countedItself = new HashSet<>();
  private long parts;

  /** A base as the layer at {@code depth} of a clone. */
  private record Use(String name, List<Layer> layers, int depth) {}

  SharedBases(FileAccess access, WalkContext context) {
    this.access = access;
    this.context = context;
  }

  void add(String name, BackingChain chain) {
    if (chain.layers().size() == 1) {
      return;
    }
    parts += chain.parts().size();
    if (parts > PART_LIMIT) {
      context.findings().note(NoteKind.SHARED_BASES_UNDERSTATED, TOO_MANY_PARTS);
      return;
    }
    for (int depth = 1; depth < chain.layers().size(); depth++) {
      usesByBase
          .computeIfAbsent(chain.heads().get(depth).key(), key -> new ArrayList<>())
          .add(new Use(name, chain.layers(), depth));
    }
  }

  /** Notes that a base is counted as a disk too, so that all of it is counted once more. */
  void addItself(ImageFile base) {
    countedItself.add(base.key());
  }

  /** The counted images that are built on a file, in order of name. */
  List<String> clonesOf(ImageFile base) {
    return usesByBase.getOrDefault(base.key(), List.of()).stream().map(Use::name).sorted().toList();
  }

  void report() throws IOException {
    for (Map.Entry<FileInfo.Identity, List<Use>> base : usesByBase.entrySet()) {
      context.checkRunning();
      boolean itself = countedItself.contains(base.getKey());
      if (itself || base.getValue().size() > 1) {
        context.findings().sharedBase(sharedSectors(base.getValue(), itself) * Layer.SECTOR);
      }
    }
  }

  private long sharedSectors(List<Use> uses, boolean itself) throws IOException {
    Use first = uses.get(0);
    long shared = 0;
    try (VirtualDisk base = new VirtualDisk(List.of(first.layers.get(first.depth)), access)) {
      for (long data = base.nextData(0); data < base.size(); ) {
        long start = data - data % Layer.SECTOR;
        long end = Math.min(base.size(), start + WINDOW);
        BitSet held = new BitSet();
        while (data < end) {
          long hole = Math.min(end, base.nextHole(data));
          mark(held, data - start, hole - start);
          data = base.nextData(Math.max(hole, data + 1));
        }
        BitSet shownByAny = new BitSet();
        for (Use use : uses) {
          BitSet shown = uncovered(use, start, start + (long) held.length() * Layer.SECTOR);
          shown.and(held);
          shared += shown.cardinality();
          shownByAny.or(shown);
        }
        shared -= itself ? 0 : shownByAny.cardinality();
      }
    }
    return shared;
  }

  /** The sectors of a range that no layer above the base hides. */
  private BitSet uncovered(Use use, long start, long end) throws IOException {
    BitSet sectors = new BitSet();
    MappedRange range = new MappedRange();
    try (VirtualDisk above = new VirtualDisk(use.layers.subList(0, use.depth), access)) {
      for (long position = start; position < end; position = range.end) {
        try {
          above.locate(position, end, range);
          if (range.kind == MappedRange.Kind.ABSENT) {
            mark(sectors, position - start, range.end - start);
          }
        } catch (IOException damage) {
          // The scan counts this range as unreadable, so none of it comes from the base.
        }
      }
    }
    return sectors;
  }

  private static void mark(BitSet sectors, long from, long to) {
    sectors.set((int) (from / Layer.SECTOR), (int) (to / Layer.SECTOR));
  }
}
