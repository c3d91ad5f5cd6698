package dev.dedupscan.internal.source.image;

import java.util.List;

/** What an image file holds: one disk, or the members of an OVA. Immutable. */
record ImageContents(List<BackingChain> chains) {
  /** The bytes that a scan will read from it. */
  long size() {
    return chains.stream().mapToLong(BackingChain::size).sum();
  }

  boolean isAppliance() {
    return chains.get(0).heads().get(0).member() != null;
  }

  /** The other files that it needs. */
  List<ImageFile> parts() {
    return isAppliance() ? List.of() : chains.get(0).parts();
  }

  boolean isLoneExtent() {
    return !isAppliance() && chains.get(0).isLoneExtent();
  }

  boolean isPerishable() {
    return chains.stream().flatMap(chain -> chain.layers().stream()).anyMatch(Layer::isPerishable);
  }

  /** How many layers and extents it keeps in memory. */
  int weight() {
    return chains.stream().mapToInt(chain -> 1 + chain.parts().size()).sum();
  }
}
