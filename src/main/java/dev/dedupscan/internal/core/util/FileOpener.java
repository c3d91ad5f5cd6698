package dev.dedupscan.internal.core.util;

import com.google.common.io.ByteSource;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Opens dedupscan's own files. Tests put a faulty one in its place. */
@FunctionalInterface
public interface FileOpener {
  /**
   * The files that it creates are for their owner alone, since they hold paths and fingerprints.
   */
  FileOpener REAL = FileOpener::openPrivately;

  FileChannel open(Path file, OpenOption... options) throws IOException;

  private static FileChannel openPrivately(Path file, OpenOption... options) throws IOException {
    if (!AtomicFile.isPosix(file)) {
      return FileChannel.open(file, options);
    }
    Set<PosixFilePermission> ownerOnly = PosixFilePermissions.fromString("rw-------");
    return FileChannel.open(file, Set.of(options), PosixFilePermissions.asFileAttribute(ownerOnly));
  }

  /** The bytes of a file, which is opened anew for each pass over them. */
  default ByteSource bytesOf(Path file) {
    return new ByteSource() {
      @Override
      public InputStream openStream() throws IOException {
        return Channels.newInputStream(open(file, StandardOpenOption.READ));
      }
    };
  }
}
