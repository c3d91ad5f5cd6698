package dev.dedupscan.internal.source.content;

import dev.dedupscan.internal.source.os.FileInfo;
import java.io.IOException;
import java.nio.file.Path;

/** All access to scanned data goes through this, and it only ever reads. Thread-safe. */
public interface FileAccess {
  /** Describes a path, or with {@code followLink} whatever it links to. */
  FileInfo stat(Path path, boolean followLink) throws IOException;

  /** Describes a path without opening it, and so without the size of a device. */
  default FileInfo describe(Path path) throws IOException {
    return stat(path, false);
  }

  /**
   * Opens what {@link #stat} described as {@code info}. Without {@code followLink} a link is
   * refused.
   */
  Content open(Path path, FileInfo info, boolean followLink) throws IOException;

  /** Gives what {@link #stat} said of a real path the identity that a walk would give it. */
  default FileInfo identify(Path real, FileInfo info) {
    return info;
  }
}
