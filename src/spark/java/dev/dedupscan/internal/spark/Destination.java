package dev.dedupscan.internal.spark;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.AtomicFile;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.ForeignFileException;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.OutputKind;
import dev.dedupscan.internal.source.os.PathNames;
import dev.dedupscan.internal.store.saved.Replacement;
import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;

/** A file that the driver writes, whole or not at all: a local path, or a URI of any scheme. */
final class Destination {
  private final String typed;
  private final OutputKind kind;
  private final Configuration hadoop;
  private final URI uri;

  /**
   * Fails now, without touching the file, if it could not be written later or is of another kind.
   */
  Destination(String typed, OutputKind kind, Configuration hadoop) throws IOException {
    this.typed = typed;
    this.kind = kind;
    this.hadoop = hadoop;
    URI named =
        ScanArgument.hasScheme(typed)
            ? ScanArgument.locate(typed, hadoop)
            : PathNames.path(typed.getBytes(StandardCharsets.UTF_8)).toUri();
    if (Storages.isLocal(named)) {
      AtomicFile.checkWritable(Path.of(named), kind);
      uri = AtomicFile.destinationOf(Path.of(named)).toUri();
    } else {
      uri = named;
      checkRemote();
    }
  }

  private void checkRemote() throws ForeignFileException {
    try {
      new RemoteFile(uri, hadoop).checkWritable(kind);
    } catch (ForeignFileException e) {
      throw e;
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
      if (Storages.isLocal(uri)) {
        AtomicFile.write(Path.of(uri), kind, writer, FileOpener.REAL);
      } else {
        new RemoteFile(uri, hadoop).write(kind, writer);
      }
    } catch (ForeignFileException e) {
      throw e;
    } catch (IOException e) {
      throw Failures.explain(
          "cannot write " + typed, e, "Free some space or choose another place.");
    }
  }

  /**
   * Writes a saved scan here, or beside this file if that holds a better scan or has become
   * foreign.
   */
  void save(ScanSummary scan, AtomicFile.Content writer, Consumer<String> warnings)
      throws IOException {
    Replacement.Siblings files =
        Storages.isLocal(uri)
            ? Replacement.siblingsOf(Path.of(uri))
            : suffix -> new RemoteFile(URI.create(uri + suffix), hadoop).existing();
    try {
      if (Replacement.wouldLose(scan, files)) {
        String beside = saveBeside(scan, files, writer);
        warnings.accept(Replacement.explain(scan, typed) + " This one is saved in " + beside + ".");
      } else {
        write(writer);
      }
    } catch (ForeignFileException appeared) {
      throw Replacement.savedBeside(typed, saveBeside(scan, files, writer));
    }
  }

  private String saveBeside(ScanSummary scan, Replacement.Siblings files, AtomicFile.Content writer)
      throws IOException {
    String suffix = Replacement.suffixBeside(scan, files);
    String beside = (Storages.isLocal(uri) ? Path.of(uri).toString() : typed) + suffix;
    new Destination(beside, kind, hadoop).write(writer);
    return beside;
  }
}
