package dev.dedupscan.internal.index;

import java.io.IOException;
import java.nio.file.Path;

/** Where run files are kept. Thread-safe. */
public interface RunDirectory {
  /** A path that no file has had before. */
  Path newFile() throws IOException;

  /** Takes back a file whose runs have been merged into another. */
  void retire(Path file) throws IOException;
}
