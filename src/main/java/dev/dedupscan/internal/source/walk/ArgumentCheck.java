package dev.dedupscan.internal.source.walk;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.DeviceOverlaps;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.PathNames;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Refuses, before any work is done, the paths that a scan cannot give a right answer for. */
public final class ArgumentCheck {
  private ArgumentCheck() {}

  /**
   * Returns whether an input or a path list is a stream, which can be read only once.
   *
   * @throws InvalidSettingException for a missing path, a bad glob, a character device, or a disk
   *     given with its own partition
   */
  public static boolean check(WalkOptions options, FileSystemAccess access) {
    new Excludes(options.excludes()); // This refuses a malformed glob.

    DeviceOverlaps devices = new DeviceOverlaps();
    boolean streams = false;
    for (Path path : options.paths()) {
      FileInfo info = find(path, access, "cannot scan ");
      if (info == null) {
        continue;
      }
      require(
          info.type() != FileInfo.Type.OTHER,
          "cannot scan %s: it is a character device or socket, which may never end. Pipe a"
              + " fixed amount of it to 'scan -', for example with 'head -c 1G'.",
          PathNames.name(path));
      String overlap = devices.add(PathNames.name(path), info);
      if (overlap != null) {
        throw new InvalidSettingException(overlap);
      }
      streams |= info.type() == FileInfo.Type.PIPE;
    }
    for (Path list : options.pathLists()) {
      streams |= checkList(list, options, access);
    }
    return streams;
  }

  private static boolean checkList(Path list, WalkOptions options, FileSystemAccess access) {
    FileInfo info = find(list, access, "cannot read the path list ");
    require(
        !PathNames.isStandardInput(list) || !options.paths().contains(list),
        "standard input cannot be both data and a list of paths. Put the list in a file.");
    require(
        info == null || info.type() != FileInfo.Type.DIRECTORY,
        "the path list %s is a directory. To scan it, name it without --files-from.",
        PathNames.name(list));
    return info != null && info.type() != FileInfo.Type.FILE;
  }

  /** Null for a path that may exist but cannot be looked at, which the walk reports. */
  private static @Nullable FileInfo find(Path path, FileSystemAccess access, String failure) {
    require(
        path.getFileSystem().equals(FileSystems.getDefault()),
        "%s%s: it is not on the default file system. Write its bytes to a sink.",
        failure,
        path);
    require(!path.toString().isEmpty(), "a path is empty. Write . for the working directory.");
    try {
      return access.stat(path, true);
    } catch (NoSuchFileException | NotDirectoryException e) {
      throw new InvalidSettingException(
          e, "%s%s: %s. Check the path.", failure, PathNames.name(path), Failures.reason(e));
    } catch (IOException e) {
      return null;
    }
  }
}
