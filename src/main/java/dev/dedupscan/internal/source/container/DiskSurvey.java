package dev.dedupscan.internal.source.container;

import dev.dedupscan.internal.core.findings.FoundFileSystem;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.source.content.Mapping;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.filesystem.FreeSpace;
import dev.dedupscan.internal.source.partition.Region;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The file systems of a disk with their checked maps. It holds no file open and none of the maps,
 * so it serves every later opening of the disk. Immutable.
 */
final class DiskSurvey {
  final List<FoundFileSystem> fileSystems = new ArrayList<>();
  final Node root;

  private final Maps maps;
  private final BooleanSupplier stopped;

  /** What is done with the free-space maps. */
  enum Maps {
    NOT_READ,
    READ,
    /** Free space is also read, to count its deleted data. */
    READ_WITH_FREE_SPACE
  }

  /** A region, with either its free space or the regions inside it. */
  static final class Node {
    final Region region;
    final @Nullable Node outer;

    /** The ranges of the inner regions, in order. */
    final List<Inner> inner = new ArrayList<>();

    @Nullable FreeSpace free;
    FoundFileSystem found;

    private Node(Region region, @Nullable Node outer) {
      this.region = region;
      this.outer = outer;
      found = unread(region, region.doubt());
    }

    Content bytesIn(Content disk) {
      return region.mapping().view(outer == null ? disk : outer.bytesIn(disk));
    }
  }

  /** One range of a region, and the inner region that it belongs to. */
  record Inner(Mapping.Stripe stripe, Node node) {}

  DiskSurvey(Region whole, Content disk, Maps maps, BooleanSupplier stopped) {
    this.maps = maps;
    this.stopped = stopped;
    root = survey(whole, null, disk);
  }

  static FoundFileSystem unread(Region region, @Nullable String doubt) {
    return new FoundFileSystem(region.place(), region.type(), region.size(), doubt);
  }

  private Node survey(Region region, @Nullable Node outer, Content disk) {
    Node node = new Node(region, outer);
    for (Region each : region.inner()) {
      Node inner = survey(each, node, disk);
      each.mapping().stripes().forEach(stripe -> node.inner.add(new Inner(stripe, inner)));
    }
    node.inner.sort(Comparator.comparingLong(inner -> inner.stripe.start()));
    if (region.inner().isEmpty()) {
      if (region.doubt() == null && maps != Maps.NOT_READ) {
        readMap(node, disk);
      }
      fileSystems.add(node.found);
    }
    return node;
  }

  private void readMap(Node node, Content disk) {
    Region region = node.region;
    try {
      FreeSpace free = new FreeSpace(region.type(), node.bytesIn(disk), stopped);
      Long deleted = maps == Maps.READ_WITH_FREE_SPACE ? 0L : null;
      node.free = free;
      node.found =
          new FoundFileSystem(
              region.place(),
              region.type(),
              free.size(),
              free.freeBytes(),
              deleted,
              free.isApproximate(),
              null);
    } catch (IOException e) {
      node.found = unread(region, Structures.reason(e));
    }
  }
}
