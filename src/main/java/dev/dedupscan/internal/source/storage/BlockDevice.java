package dev.dedupscan.internal.source.storage;

import dev.dedupscan.internal.core.input.Location;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A block device, with all that it is built on.
 *
 * @param node tells it from other devices, whatever its name. All loop devices of one file have the
 *     same.
 * @param beneath the devices that hold its data, of which each has only a part unless there is just
 *     one
 * @param backingFile the file behind a loop device
 */
public record BlockDevice(
    String name, String node, List<BlockDevice> beneath, @Nullable Location backingFile) {
  /** The device itself, and those beneath it at any depth. */
  public Stream<BlockDevice> layers() {
    return Stream.concat(Stream.of(this), beneath.stream().flatMap(BlockDevice::layers));
  }

  public boolean liesOn(BlockDevice other) {
    return layers().anyMatch(layer -> layer.node.equals(other.node));
  }

  public List<Location> backingFiles() {
    return layers().map(BlockDevice::backingFile).filter(Objects::nonNull).toList();
  }

  /** Whether all of it lies in devices that pass the test. */
  public boolean isWithin(Predicate<BlockDevice> test) {
    return test.test(this)
        || !beneath.isEmpty() && beneath.stream().allMatch(lower -> lower.isWithin(test));
  }
}
