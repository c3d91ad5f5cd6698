package dev.dedupscan.internal.source.walk;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.storage.DeviceOverlaps;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import org.jspecify.annotations.Nullable;

/** Refuses, before any work is done, the paths that a scan cannot give a right answer for. */
public final class ArgumentCheck {
  private ArgumentCheck() {}

  /**
   * Returns whether an input or a path list is a stream, which can be read only once.
   *
   * @throws InvalidSettingException for a missing path, a character device, or a disk given with
   *     its own partition
   */
  public static boolean check(ScanOptions options, FileAccess access) {

    DeviceOverlaps devices = new DeviceOverlaps();
    boolean streams = false;
    for (Location path : options.paths) {
      FileInfo info = find(path, access, "cannot scan ");
      if (info == null) {
        continue;
      }
      require(
          info.type() != FileInfo.Type.OTHER,
          "cannot scan %s: it is a character device or socket, which may never end. Pipe a"
              + " fixed amount of it to 'scan -', for example with 'head -c 1G'.",
          path.name());
      String overlap = devices.add(access.storage.blockDevice(path.name(), info));
      if (overlap != null) {
        throw new InvalidSettingException(overlap);
      }
      streams |= info.type() == FileInfo.Type.PIPE;
    }
    for (Location list : options.get(Options.FILES_FROM)) {
      streams |= checkList(list, options, access);
    }
    return streams;
  }

  private static boolean checkList(Location list, ScanOptions options, FileAccess access) {
    FileInfo info = find(list, access, "cannot read the path list ");
    require(
        !list.isStandardInput() || !options.paths.contains(list),
        "standard input cannot be both data and a list of paths. Put the list in a file.");
    require(
        info == null || info.type() != FileInfo.Type.DIRECTORY,
        "the path list %s is a directory. To scan it, name it without --files-from.",
        list.name());
    return info != null && info.type() != FileInfo.Type.FILE;
  }

  /** Null for a path that may exist but cannot be looked at, which the walk reports. */
  private static @Nullable FileInfo find(Location path, FileAccess access, String failure) {

    require(path.bytes().length > 0, "a path is empty. Write . for the working directory.");
    try {
      return access.stat(path, true);
    } catch (NoSuchFileException | NotDirectoryException e) {
      throw new InvalidSettingException(
          e, "%s%s: %s. Check the path.", failure, path.name(), Failures.reason(e));
    } catch (IOException e) {
      return null;
    }
  }
}
