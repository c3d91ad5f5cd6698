package dev.dedupscan.internal.source.storage;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds block devices that hold the same sectors. */
public final class DeviceOverlaps {
  private final List<BlockDevice> accepted = new ArrayList<>();

  /** Accepts a device, or returns a sentence on how it overlaps one that was accepted before. */
  public @Nullable String add(@Nullable BlockDevice device) {
    if (device == null) {
      return null;
    }
    for (BlockDevice other : accepted) {
      if (device.liesOn(other) && !other.liesOn(device)) {
        return overlap(device, other);
      }
      if (other.liesOn(device) && !device.liesOn(other)) {
        return overlap(other, device);
      }
    }
    accepted.add(device);
    return null;
  }

  private static String overlap(BlockDevice part, BlockDevice whole) {
    String remedy = ", so its data would count as its own duplicate. Name only one of the two.";
    return part.name() + " lies on " + whole.name() + remedy;
  }
}
