package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.os.SystemFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Recognises what a scan writes, so that it does not read its own output. Immutable. */
final class OutputPaths {
  private final SystemFiles system;
  private final List<Own> paths = new ArrayList<>();

  private record Own(Path real, Path parent, String name) {}

  OutputPaths(List<Path> ownPaths, SystemFiles system) {
    this.system = system;
    for (Path path : ownPaths) {
      Path real = PathNames.real(path);
      Path parent = real.getParent();
      if (parent != null) {
        paths.add(new Own(real, parent, PathNames.name(real.getFileName())));
      }
    }
  }

  boolean contains(Path real) {
    for (Own own : paths) {
      if (own.real.equals(real)) {
        return true;
      }
    }
    return false;
  }

  /** Goes by name and parent, since the entry itself may be created or replaced at any time. */
  boolean contains(byte[] realDirectory, FileInfo directory, String name) {
    for (Own own : paths) {
      if (own.name.equals(name) && isParent(own, realDirectory, directory.identity())) {
        return true;
      }
    }
    return false;
  }

  private boolean isParent(Own own, byte[] realDirectory, FileInfo.@Nullable Identity identity) {
    byte[] parent = PathNames.bytes(own.parent);
    try {
      return Arrays.equals(parent, realDirectory)
          || identity != null && identity.equals(system.stat(parent, true).identity());
    } catch (IOException notCreatedYet) {
      return false;
    }
  }
}
