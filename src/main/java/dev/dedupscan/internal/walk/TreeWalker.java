package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.scratch.PathStack;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.walk.VisitedFiles.Sighting;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Walks directory trees. Each directory is listed to its end before the next is opened, and its
 * subdirectories wait on a stack, so neither depth nor width costs memory or descriptors.
 */
final class TreeWalker {
  private final FileSystemAccess access;
  private final Findings findings;
  private final PathFilter selection;
  private final DuplicatePathFilter admission;
  private final PathStack pending;

  TreeWalker(
      FileSystemAccess access,
      Findings findings,
      PathFilter selection,
      DuplicatePathFilter admission,
      PathStack pending) {
    this.access = access;
    this.findings = findings;
    this.selection = selection;
    this.admission = admission;
    this.pending = pending;
  }

  /** Failures of the tree are findings. Those of the sink or of scratch files end the walk. */
  void walk(WalkedPath root) throws IOException {
    descend(root);
    while (!pending.isEmpty()) {
      descend(root.resolve(pending.pop()));
    }
  }

  /**
   * Lists a directory, then its last subdirectory, and so on down. Each is opened from its parent,
   * since resolving whole paths would make a long chain take quadratic time.
   */
  private void descend(WalkedPath start) throws IOException {
    Directory parent = null;
    try {
      for (WalkedPath place = start; place != null; ) {
        Directory finished = parent;
        parent = open(place, finished);
        if (finished != null) {
          finished.listing.close();
        }
        place = parent == null ? null : parent.visitEntries();
      }
    } finally {
      if (parent != null) {
        parent.listing.close();
      }
    }
  }

  private @Nullable Directory open(WalkedPath place, @Nullable Directory parent)
      throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the walk was interrupted");
    }
    admission.register(place);
    try {
      return new Directory(
          place,
          parent == null
              ? access.system().list(place.typed(), place.isRoot())
              : parent.listing.list(place.lastName()));
    } catch (IOException e) {
      report(place, e);
      return null;
    }
  }

  private void report(WalkedPath place, IOException failure) {
    if (failure instanceof NoSuchFileException) {
      findings.changed(place.name(), "vanished");
    } else {
      findings.error(place.name(), Failures.reason(failure), 0);
    }
  }

  private final class Directory {
    private final WalkedPath place;
    private final SystemFiles.Listing listing;
    private final byte[] real;
    private @Nullable Path path;
    private @Nullable WalkedPath lastSubdirectory;

    Directory(WalkedPath place, SystemFiles.Listing listing) {
      this.place = place;
      this.listing = listing;
      real = place.real();
    }

    /** Returns the last subdirectory, if any. The others go on the stack. */
    @Nullable WalkedPath visitEntries() throws IOException {
      Sighting sighting = admission.enter(place, listing.info(), selection.mounts().mountOf(real));
      if (sighting != null) {
        for (byte[] name = next(); name != null; name = next()) {
          visit(name, sighting);
        }
      }
      return lastSubdirectory;
    }

    private Path resolve(byte[] name) {
      if (path == null) {
        path = PathNames.path(place.typed());
      }
      return path.resolve(PathNames.path(name));
    }

    private void postpone(WalkedPath subdirectory) throws IOException {
      if (lastSubdirectory != null) {
        pending.push(lastSubdirectory.below());
      }
      lastSubdirectory = subdirectory;
    }

    private byte @Nullable [] next() {
      try {
        return listing.next();
      } catch (IOException e) {
        report(place, e);
        return null;
      }
    }

    private void visit(byte[] rawName, Sighting sighting) throws IOException {
      WalkedPath entry = place.resolve(rawName);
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
          Path file = resolve(rawName);
          if (!selection.skipsFile(file, name, info)) {
            FileSystemAccess files = access;
            admission.offer(
                file, entry, info, sighting, () -> files.open(entry.typed(), info, false));
          }
        }
        case DIRECTORY -> {
          if (!selection.skipsDirectory(entry, name, info, listing.info())) {
            postpone(entry);
          }
        }
        case LINK -> findings.skip(Findings.Skip.LINK);
        case BLOCK_DEVICE, PIPE, OTHER -> findings.skip(Findings.Skip.SPECIAL);
      }
    }
  }
}
