package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.DeviceOverlaps;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.Mount;
import dev.dedupscan.internal.source.os.PathNames;
import dev.dedupscan.internal.source.walk.DuplicatePathFilter.Seen;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the files that the options name: first those of the paths, then those of the path lists. It
 * opens none of them, apart from asking a block device for its size.
 */
public final class Walker {
  private final WalkOptions options;
  private final FileSystemAccess access;
  private final Findings findings;
  private final WalkContext context;
  private final PathFilter filter;
  private final DuplicatePathFilter duplicates;
  private final TreeWalker trees;
  private final ShareCheck shares;
  private final RepeatedViews views;
  private final Sink sink;
  private final DeviceOverlaps devices = new DeviceOverlaps();

  /** Takes each file of a walk, with the mount that it lies in. Its calls never overlap. */
  public interface Sink {
    void accept(FoundFile file, Mount mount) throws IOException;
  }

  public Walker(
      WalkOptions options,
      FileSystemAccess access,
      ShareCheck shares,
      int threadsPerDevice,
      WalkContext context,
      Sink sink) {
    this.shares = shares;
    this.sink = sink;
    views = new RepeatedViews(options, access, context.findings());
    this.options = options;
    this.access = access;
    this.context = context;
    findings = context.findings();
    filter = new PathFilter(options, access, findings);
    duplicates = new DuplicatePathFilter(options, access, context, this::passOn);
    trees = new TreeWalker(access.system(), filter, duplicates, shares, threadsPerDevice, context);
  }

  private void passOn(FoundFile file, Mount mount) throws IOException {
    FileInfo info = file.info();
    context.devices().meet(info, () -> mount);
    if (info.type() == FileInfo.Type.BLOCK_DEVICE && !file.alias()) {
      views.meetDevice(file.name(), info);
    } else if (info.type() == FileInfo.Type.FILE && info.size() > 0) {
      views.meet(mount);
    }
    sink.accept(file, mount);
  }

  /** Call it once. */
  public void walk() throws IOException {
    try (duplicates;
        WalkQueue queue = trees.queue) {
      List<Path> hung = new ArrayList<>();
      List<Path> others = new ArrayList<>();
      for (Path path : options.paths()) {
        (context.earlier().hasHung(() -> PathNames.name(path)) ? hung : others).add(path);
      }
      watchArguments(!hung.isEmpty());
      walkArguments(others);
      for (Path list : options.pathLists()) {
        walkList(list);
      }
      queue.finish();
      walkArguments(hung);
      queue.finish();
      queue.finishPostponed();
      shares.walkEnded();
    }
  }

  private void walkList(Path file) throws IOException {
    try (PathList list = new PathList(file)) {
      Path path = list.next();
      if (path == null) {
        findings.note(
            NoteKind.ARGUMENT_NOT_SCANNED, "The path list %s is empty.", PathNames.name(file));
      }
      for (; path != null; path = list.next()) {
        walkListed(path);
      }
    }
  }

  private void watchArguments(boolean mayHang) {
    // Remembering directories is not enough if a path list may name any file again, or if a glob
    // excludes a file under one of its paths but not under another.
    boolean routesDiffer =
        filter.excludes.dependOnPath()
            && (options.paths().size() > 1 || options.volumes() != VolumeMode.NONE);
    if (routesDiffer) {
      duplicates.enterEveryRoute();
    }
    // A file above the depth of volumes is the same volume from each of two nested arguments.
    boolean mayNest = options.volumeDepth() > 1 && options.paths().size() > 1;
    if (routesDiffer || mayNest || mayHang || !options.pathLists().isEmpty()) {
      duplicates.watchAll();
    } else {
      options.paths().forEach(this::watch);
    }
  }

  private void walkArguments(List<Path> paths) throws IOException {

    for (Path path : paths) {
      walk(path, PathNames.isStandardInput(path) ? path : PathNames.real(path), false);
    }
  }

  private void walkListed(Path listed) throws IOException {
    Path path = PathNames.isStandardInput(listed) ? Path.of(".").resolve(listed) : listed;
    Path real = PathNames.real(path);
    if (!filter.skipsAncestorOf(path, real)) {
      walk(path, real, true);
    }
  }

  /** Announces an argument that is a file, or the files that are bind-mounted inside it. */
  private void watch(Path argument) {
    FileInfo info = peek(argument, true);
    if (info != null && info.type() == FileInfo.Type.DIRECTORY) {
      for (Path point : filter.mounts.bindPointsBelow(PathNames.real(argument))) {
        FileInfo mounted = peek(point, false);
        if (mounted != null) {
          duplicates.watch(mounted);
        }
      }
    } else if (info != null) {
      duplicates.watch(info);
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
    context.checkRunning();
    if (filter.skipsRoot(path, real, false)) {
      return;
    }
    WalkedPath walked = new WalkedPath(path, real);
    FileInfo info;
    try {
      info = access.stat(path, true);
    } catch (IOException e) {
      reportUnreachable(path, listed, e);
      return;
    }
    // The output of "find /" names /proc/kcore, which claims to hold 128 TiB.
    if (listed && filter.skipsAsPseudo(walked, info)) {
      return;
    }
    if (info.type() == FileInfo.Type.DIRECTORY) {
      if (!filter.skipsRoot(path, real, true)) {
        filter.noteIfSnapshots(path);
        trees.walk(walked, info, !listed);
      }
    } else if (info.type() == FileInfo.Type.OTHER || listed && info.type() == FileInfo.Type.PIPE) {
      // A pipe that find(1) happened to list has no writer, and would hang the scan.
      findings.skip(Findings.Skip.SPECIAL);
    } else if (!filter.skipsFile(walked, PathNames.lastName(path), info)) {
      String overlap = devices.add(walked.name(), info);
      if (overlap == null) {
        duplicates.offer(walked, info, Seen.FIRST);
      } else {
        findings.error(walked.name(), overlap, 0);
      }
    }
  }

  private void reportUnreachable(Path path, boolean listed, IOException failure) {
    FileInfo itself = listed ? peek(path, false) : null;
    String name = PathNames.name(path);
    if (itself != null && itself.type() == FileInfo.Type.LINK && peek(path, true) == null) {
      findings.skip(Findings.Skip.LINK);
    } else {
      boolean padded = listed && (!name.equals(name.strip()) || name.startsWith("\""));
      String hint = padded ? " (spaces and quotes in a path list are part of the path)" : "";
      findings.error(name, Failures.reason(failure) + hint, 0);
      if (!listed) {
        shares.unreachable(name, failure);
      }
    }
  }
}
