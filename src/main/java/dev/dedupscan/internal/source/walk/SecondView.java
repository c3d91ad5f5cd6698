package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.storage.BlockDevice;
import dev.dedupscan.internal.source.storage.Mount;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A mount or a block device that may show data which lies elsewhere too.
 *
 * @param mount null for a device
 * @param device the device itself, or the one that the mount lies on
 * @param places the real paths of the folders that a mount shows, or of the file whose content it
 *     shows
 */
record SecondView(
    String name, @Nullable Mount mount, @Nullable BlockDevice device, List<Location> places) {
  static SecondView of(Mount mount, FileAccess access) {
    List<Location> places = new ArrayList<>();
    for (Location place : access.mounts().shownBy(mount)) {
      places.add(place.isAbsolute() ? access.storage.realAsFarAsItExists(place) : place);
    }
    return new SecondView(
        PathNames.name(mount.point()), mount, access.storage.deviceOf(mount), places);
  }

  static SecondView of(BlockDevice device) {
    return new SecondView(device.name(), null, device, List.of());
  }

  /** Its places, and the files behind its devices. */
  List<Location> sources() {
    return device == null
        ? places
        : Stream.concat(places.stream(), device.backingFiles().stream()).toList();
  }

  boolean hasUnknownPlace() {
    return places.contains(Mount.UNKNOWN_BRANCH);
  }

  /** Whether some of its sources lie in one of these paths, or hold one. */
  boolean touches(List<Location> paths) {
    return sources().stream()
        .anyMatch(
            source ->
                paths.stream()
                    .anyMatch(path -> source.startsWith(path) || path.startsWith(source)));
  }
}
