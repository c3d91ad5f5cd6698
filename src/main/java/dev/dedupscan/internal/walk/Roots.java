package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.os.DeviceOverlaps;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.scratch.PathStack;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.walk.VisitedFiles.Sighting;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Starts a walk at each argument and listed path. These are followed if they are links. */
final class Roots {
  private final WalkOptions options;
  private final FileSystemAccess access;
  private final Findings findings;
  private final PathFilter selection;
  private final DuplicatePathFilter admission;
  private final TreeWalker trees;
  private final DeviceOverlaps devices = new DeviceOverlaps();

  Roots(
      WalkOptions options,
      FileSystemAccess access,
      Findings findings,
      PathFilter selection,
      DuplicatePathFilter admission,
      PathStack pending) {
    this.options = options;
    this.access = access;
    this.findings = findings;
    this.selection = selection;
    this.admission = admission;
    trees = new TreeWalker(access, findings, selection, admission, pending);
  }

  void walkArguments() throws IOException {
    // A list may name any file later on, and a path glob may hide it on only one route.
    boolean routesDiffer =
        selection.dependsOnPath()
            && (options.paths().size() > 1 || options.volumes() != VolumeMode.NONE);
    if (routesDiffer) {
      admission.enterEveryRoute();
    }
    if (routesDiffer || !options.pathLists().isEmpty()) {
      admission.watchAll();
    } else {
      options.paths().forEach(this::watch);
    }
    for (Path path : options.paths()) {
      walk(path, PathNames.isStandardInput(path) ? path : PathNames.real(path), false);
    }
  }

  void walkListed(Path listed) throws IOException {
    Path path = PathNames.isStandardInput(listed) ? Path.of(".").resolve(listed) : listed;
    Path real = PathNames.real(path);
    if (!selection.skipsAncestorOf(path, real)) {
      walk(path, real, true);
    }
  }

  /** Announces an argument that is a file, or the files that are bind-mounted inside it. */
  private void watch(Path argument) {
    FileInfo info = peek(argument, true);
    if (info != null && info.type() == FileInfo.Type.DIRECTORY) {
      for (Path point : selection.mounts().bindPointsBelow(PathNames.real(argument))) {
        FileInfo mounted = peek(point, false);
        if (mounted != null) {
          admission.watch(mounted);
        }
      }
    } else if (info != null) {
      admission.watch(info);
    }
  }

  private @Nullable FileInfo peek(Path path, boolean followLink) {
    try {
      return access.system().stat(PathNames.bytes(path), followLink);
    } catch (IOException reportedWhenWalked) {
      return null;
    }
  }

  private void walk(Path path, Path real, boolean listed) throws IOException {
    if (selection.skipsRoot(path, real, false)) {
      return;
    }
    WalkedPath place = new WalkedPath(path, real);
    FileInfo info;
    try {
      info = access.stat(path, true);
    } catch (IOException e) {
      reportUnreachable(path, listed, e);
      return;
    }
    // The output of "find /" names /proc/kcore, which claims to hold 128 TiB.
    if (listed && selection.skipsAsPseudo(place, info)) {
      return;
    }
    if (info.type() == FileInfo.Type.DIRECTORY) {
      if (!selection.skipsRoot(path, real, true)) {
        trees.walk(place);
      }
    } else if (info.type() == FileInfo.Type.OTHER || listed && info.type() == FileInfo.Type.PIPE) {
      // A pipe that find(1) happened to list has no writer, and would hang the scan.
      findings.skip(Findings.Skip.SPECIAL);
    } else if (!selection.skipsFile(path, PathFilter.lastName(path), info)) {
      String overlap = devices.add(place.name(), info);
      if (overlap == null) {
        admission.offer(path, place, info, Sighting.FIRST, () -> access.open(path, info));
      } else {
        findings.error(place.name(), overlap, 0);
      }
    }
  }

  private void reportUnreachable(Path path, boolean listed, IOException failure) {
    FileInfo itself = listed ? peek(path, false) : null;
    String name = PathNames.name(path);
    if (itself != null && itself.type() == FileInfo.Type.LINK && peek(path, true) == null) {
      findings.skip(Findings.Skip.LINK);
    } else if (listed && (!name.equals(name.strip()) || name.startsWith("\""))) {
      String hint = " (spaces and quotes in a path list are part of the path)";
      findings.error(name, Failures.reason(failure) + hint, 0);
    } else {
      findings.error(name, Failures.reason(failure), 0);
    }
  }
}
