package dev.dedupscan.internal.source.storage;

import dev.dedupscan.internal.core.input.Location;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * A block device, with all that it is built on.
 *
 * @param node tells it from other devices, whatever its name
 * @param builtOn the nodes of the devices beneath it, at any depth
 * @param backingFiles the files behind the loop devices that it is or is built on
 */
public record BlockDevice(
    String name, String node, Set<String> builtOn, List<Location> backingFiles) {
  public boolean liesOn(BlockDevice other) {
    return node.equals(other.node) || builtOn.contains(other.node);
  }

  /** Whether they are, or are built on, any of the same devices. */
  public boolean isRelatedTo(BlockDevice other) {
    return liesOn(other) || other.liesOn(this) || !Collections.disjoint(builtOn, other.builtOn);
  }
}
