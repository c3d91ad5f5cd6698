package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;

/**
 * Says which volume a file belongs to, on one host and on a cluster. Thread-safe.
 *
 * @param startedMillis when the scan first began, so that no file ages between its runs
 */
public record Volumes(VolumeRule rule, VolumeNames names, long startedMillis) {
  public VolumeMode mode() {
    return rule.mode();
  }

  /** Whether a directory is a volume, or lies in one, even if it turns out empty or unreadable. */
  public boolean holds(WalkedPath directory) {
    return mode() == VolumeMode.ARGUMENTS
        || mode() == VolumeMode.CHILDREN && !directory.isAbove(rule.depth());
  }

  /** The argument, or the entry below it, whose volume holds this path. */
  public Location placeOf(WalkedPath path) {
    return switch (mode()) {
      case ARGUMENTS -> path.upTo(0);
      case CHILDREN -> path.upTo(rule.depth());
      case FILES, TYPES, AGE, NONE -> path.typed();
    };
  }

  /**
   * The volume of a file that no directory's volume holds: its type, its age, or else its own name.
   */
  public String ownVolumeOf(String name, FileInfo info) {
    OptionalLong modified =
        info.type() == FileInfo.Type.FILE
            ? OptionalLong.of(TimeUnit.NANOSECONDS.toMillis(info.modifiedNanos()))
            : OptionalLong.empty();
    return mode().isGroup() ? mode().groupOf(name, modified, startedMillis) : name;
  }

  /** The name of a file's volume, which this does not number. */
  public String nameOf(FoundFile file) {
    return file.volume().isPresent()
        ? names.nameOf(file.volume().getAsInt())
        : ownVolumeOf(file.name(), file.info());
  }

  /** The number of a file's volume, which this may give out. */
  public int numberOf(FoundFile file) {
    return file.volume().isPresent() ? file.volume().getAsInt() : names.idOf(nameOf(file));
  }
}
