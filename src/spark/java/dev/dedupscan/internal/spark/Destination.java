package dev.dedupscan.internal.spark;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.util.AtomicFile;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.InvalidSettingException;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;

/** A file that the driver writes, whole or not at all: a local path, or a URI of any scheme. */
final class Destination {
  private final String typed;
  private final Configuration hadoop;
  private final URI uri;

  /** Fails now, without touching the file, if it could not be written later. */
  Destination(String typed, Configuration hadoop) throws IOException {
    this.typed = typed;
    this.hadoop = hadoop;
    URI named =
        ScanArgument.hasScheme(typed)
            ? ScanArgument.locate(typed, hadoop)
            : PathNames.path(typed.getBytes(StandardCharsets.UTF_8)).toUri();
    if (Storages.isLocal(named)) {
      AtomicFile.checkWritable(Path.of(named));
      uri = real(Path.of(named)).toUri();
    } else {
      uri = named;
      checkRemote();
    }
  }

  private static Path real(Path file) throws IOException {
    return Files.exists(file)
        ? file.toRealPath()
        : Objects.requireNonNull(file.getParent()).toRealPath().resolve(file.getFileName());
  }

  private void checkRemote() {
    try {
      RemoteFile.checkWritable(uri, hadoop);
    } catch (IOException e) {
      throw new InvalidSettingException(
          e,
          "cannot write %s: %s. Name a file in a writable directory.",
          typed,
          TaskAttempt.reason(e));
    }
  }

  /** Where it is, in the form of {@link FileEntry#uri}. */
  URI uri() {
    return uri;
  }

  void checkIsNot(List<URI> inUse) {
    require(
        !inUse.contains(uri),
        "writing %s would replace a file that this command also uses; choose another name",
        typed);
  }

  void write(AtomicFile.Content writer) throws IOException {
    try {
      if (!Storages.isLocal(uri)) {
        RemoteFile.write(uri, hadoop, writer);
        return;
      }
      AtomicFile.write(Path.of(uri), writer, FileOpener.REAL);
    } catch (IOException e) {
      throw Failures.explain(
          "cannot write " + typed, e, "Free some space or choose another place.");
    }
  }
}
