package dev.dedupscan.internal.content;

import dev.dedupscan.internal.os.FileInfo;
import java.io.IOException;
import java.nio.file.Path;

/** All access to scanned data goes through this, and it only ever reads. Thread-safe. */
public interface FileAccess {
  /** Describes a path, or with {@code followLink} whatever it links to. */
  FileInfo stat(Path path, boolean followLink) throws IOException;

  /** Opens what {@link #stat} described as {@code info}. */
  Content open(Path path, FileInfo info) throws IOException;
}
