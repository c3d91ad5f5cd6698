package dev.dedupscan.internal.source;

import dev.dedupscan.internal.source.Sightings.Sighting;
import dev.dedupscan.internal.util.Failures;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Walks directory trees. Each directory is listed to its end before the next is opened, and its
 * subdirectories wait on a stack, so neither depth nor width costs memory or descriptors.
 */
final class Trees {
  private final FileSystemAccess access;
  private final Findings findings;
  private final Selection selection;
  private final Admission admission;
  private final PathStack pending;

  Trees(
      FileSystemAccess access,
      Findings findings,
      Selection selection,
      Admission admission,
      PathStack pending) {
    this.access = access;
    this.findings = findings;
    this.selection = selection;
    this.admission = admission;
    this.pending = pending;
  }

  void walk(Place root) throws IOException {
    list(root);
    while (!pending.isEmpty()) {
      list(root.resolve(pending.pop()));
    }
  }

  /** Failures of the tree are findings. Those of the sink or of scratch files end the walk. */
  private void list(Place place) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the walk was interrupted");
    }
    admission.register(place);
    SystemFiles.Listing listing;
    try {
      listing = access.system().list(place.typed(), place.isRoot());
    } catch (IOException e) {
      report(place, e);
      return;
    }
    try (listing) {
      long mount = selection.mounts().mountOf(place.real());
      Sighting sighting = admission.enter(place, listing.info(), mount);
      if (sighting != null) {
        new Directory(place, listing, sighting).visitEntries();
      }
    }
  }

  private void report(Place place, IOException failure) {
    if (failure instanceof NoSuchFileException) {
      findings.changed(place.name(), "vanished");
    } else {
      findings.error(place.name(), Failures.reason(failure), 0);
    }
  }

  private final class Directory {
    private final Place place;
    private final SystemFiles.Listing listing;
    private final Sighting sighting;
    private final Path path;
    private final byte[] real;

    Directory(Place place, SystemFiles.Listing listing, Sighting sighting) {
      this.place = place;
      this.listing = listing;
      this.sighting = sighting;
      path = PathNames.path(place.typed());
      real = place.real();
    }

    void visitEntries() throws IOException {
      for (byte[] name = next(); name != null; name = next()) {
        visit(name);
      }
    }

    private byte @Nullable [] next() {
      try {
        return listing.next();
      } catch (IOException e) {
        report(place, e);
        return null;
      }
    }

    private void visit(byte[] rawName) throws IOException {
      Place entry = place.resolve(rawName);
      String name = PathNames.name(rawName);
      if (selection.skipsByName(entry, name, real, listing.info())) {
        return;
      }
      FileInfo info;
      try {
        info = listing.stat(rawName);
      } catch (IOException e) {
        report(entry, e);
        return;
      }
      switch (info.type()) {
        case FILE -> {
          Path file = path.resolve(PathNames.path(rawName));
          if (!selection.skipsFile(file, name, info)) {
            FileSystemAccess files = access;
            admission.offer(
                file, entry, info, sighting, () -> files.open(entry.typed(), info, false));
          }
        }
        case DIRECTORY -> {
          if (!selection.skipsDirectory(entry, name, info, listing.info())) {
            pending.push(entry.below());
          }
        }
        case LINK -> findings.skip(Findings.Skip.LINK);
        case BLOCK_DEVICE, PIPE, OTHER -> findings.skip(Findings.Skip.SPECIAL);
      }
    }
  }
}
