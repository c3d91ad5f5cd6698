package dev.dedupscan.internal.spark;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.primitives.Bytes;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.AtomicFile;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.ForeignFileException;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.OutputKind;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.store.saved.Replacement;
import java.io.IOException;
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

  /** Where it is, without links. */
  final Location location;

  /**
   * Fails now, without touching the file, if it could not be written later or is of another kind.
   */
  Destination(String typed, OutputKind kind, Configuration hadoop) throws IOException {
    this.typed = typed;
    this.kind = kind;
    this.hadoop = hadoop;
    Location named =
        ScanArgument.hasScheme(typed) ? ScanArgument.locate(typed, hadoop) : Location.parse(typed);
    if (!named.isUri()) {
      AtomicFile.checkWritable(pathOf(named), kind);
      location = Location.of(AtomicFile.destinationOf(pathOf(named)));
    } else {
      location = named;
      checkRemote();
    }
  }

  private void checkRemote() throws ForeignFileException {
    try {
      new RemoteFile(location, hadoop).checkWritable(kind);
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

  private static Path pathOf(Location local) {
    return PathNames.path(local.bytes());
  }

  /** The location of the file whose name is this one's with a suffix. */
  Location beside(String suffix) {
    return Location.of(Bytes.concat(location.bytes(), suffix.getBytes(StandardCharsets.UTF_8)));
  }

  void checkIsNot(List<Location> inUse) {
    require(
        !inUse.contains(location),
        "writing %s would replace a file that this command also uses; choose another name",
        typed);
  }

  void write(AtomicFile.Content writer) throws IOException {
    try {
      if (!location.isUri()) {
        AtomicFile.write(pathOf(location), kind, writer, FileOpener.REAL);
      } else {
        new RemoteFile(location, hadoop).write(kind, writer);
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
        !location.isUri()
            ? Replacement.siblingsOf(pathOf(location))
            : suffix -> new RemoteFile(beside(suffix), hadoop).existing();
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
    String beside = (!location.isUri() ? pathOf(location).toString() : typed) + suffix;
    new Destination(beside, kind, hadoop).write(writer);
    return beside;
  }
}
