package dev.dedupscan.internal.util;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;

/** Opens dedupscan's own files. Tests put a faulty one in its place. */
@FunctionalInterface
public interface FileOpener {
  FileOpener REAL = FileChannel::open;

  FileChannel open(Path file, OpenOption... options) throws IOException;
}
