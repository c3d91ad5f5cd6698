package dev.dedupscan.internal.source.walk;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.Findings.Skip;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.util.TemporaryNames;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.MountTable;
import dev.dedupscan.internal.source.os.PathNames;
import dev.dedupscan.internal.source.os.SystemFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Decides what a walk leaves out, and counts it. Thread-safe. */
public final class PathFilter {
  private final WalkOptions options;
  private final Findings findings;
  final Excludes excludes;
  private final SystemFiles system;

  /** The real paths that the scan writes, so that it does not read its own output. */
  private final List<OwnPath> own = new ArrayList<>();

  final MountTable mounts;

  private record OwnPath(Path real, Path parent, String name) {}

  PathFilter(WalkOptions options, FileSystemAccess access, Findings findings) {
    this.options = options;
    this.findings = findings;
    excludes = new Excludes(options.excludes());
    system = access.system();
    mounts = access.mounts();
    for (Path real : Lists.transform(options.ownPaths(), PathNames::real)) {
      Path parent = real.getParent();
      if (parent != null) {
        own.add(new OwnPath(real, parent, PathNames.lastName(real)));
      }
    }
  }

  /** Asked before an entry is looked at, so that an excluded dead mount cannot hang the walk. */
  boolean skipsByName(WalkedPath entry, String name, byte[] realParent, FileInfo parent) {
    // Name and parent decide, since the file itself may be created or replaced at any time.
    for (OwnPath path : own) {
      if (path.name.equals(name) && isSame(path.parent, realParent, parent.identity())) {
        return skip(Skip.OWN_FILE);
      }
    }
    return isExcluded(entry, name, false) && skip(Skip.EXCLUDED);
  }

  /** Judges a directory that was found inside {@code parent}. */
  boolean skipsDirectory(WalkedPath entry, String name, FileInfo info, FileInfo parent) {
    if (isExcluded(entry, name, true)) {
      return skip(Skip.EXCLUDED);
    }
    if (TemporaryNames.matches(name, true)) {
      return skip(Skip.OWN_FILE);
    }
    if (!options.skipNothing()
        && SnapshotFolders.matches(name, () -> PathNames.name(entry.real()))) {
      SnapshotFolders.noteSkipped(findings, entry.name());
      return skip(Skip.SNAPSHOT);
    }
    FileInfo.Identity inner = info.identity();
    FileInfo.Identity outer = parent.identity();
    if (inner == null || outer == null || inner.device() == outer.device()) {
      return false;
    }
    if (options.oneFileSystem()) {
      return skip(Skip.OTHER_FILE_SYSTEM);
    }
    return skipsAsPseudo(entry, info);
  }

  boolean skipsAsPseudo(WalkedPath walked, FileInfo info) {
    FileInfo.Identity identity = info.identity();
    return !options.skipNothing()
        && identity != null
        && info.type() != FileInfo.Type.BLOCK_DEVICE
        && mounts.isPseudo(identity.device(), walked.typed())
        && skip(Skip.PSEUDO_FILE_SYSTEM);
  }

  /** Judges a file, device or stream, wherever it was found. */
  boolean skipsFile(WalkedPath file, String name, FileInfo info) {
    if (TemporaryNames.matches(name, false)) {
      return skip(Skip.OWN_FILE);
    }
    Predicate<Path> filter = options.fileFilter();
    if (filter != null && !passes(filter, file)) {
      return skip(Skip.EXCLUDED);
    }
    return info.size() != FileInfo.UNKNOWN_SIZE
        && info.size() < options.minSize()
        && skip(Skip.TOO_SMALL);
  }

  /** The user's filter need not be thread-safe. */
  private synchronized boolean passes(Predicate<Path> filter, WalkedPath file) {
    return filter.test(PathNames.path(file.typed()));
  }

  /** Judges an argument or a listed path. */
  boolean skipsRoot(Path path, Path real, boolean directory) {
    if (isOwn(real)) {
      findings.note(
          NoteKind.ARGUMENT_NOT_SCANNED,
          "%s was left out because this scan writes to it.",
          PathNames.name(path));
      return skip(Skip.OWN_FILE);
    }
    return isExcluded(path, real, directory) && skip(Skip.EXCLUDED);
  }

  /** A list from find(1) names all that is inside a directory, which must stay out with it. */
  boolean skipsAncestorOf(Path listed, Path real) {
    Path realParent = real.getParent();
    for (Path parent = listed.getParent();
        parent != null && realParent != null;
        parent = parent.getParent(), realParent = realParent.getParent()) {
      if (isOwn(realParent) || TemporaryNames.matches(PathNames.lastName(parent), true)) {
        return skip(Skip.OWN_FILE);
      }
      if (isExcluded(parent, realParent, true)) {
        return skip(Skip.EXCLUDED);
      }
    }
    for (Path parent = listed.getParent(); parent != null; parent = parent.getParent()) {
      noteIfSnapshots(parent);
    }
    return false;
  }

  /** What the user names is counted, but a shell's glob or find(1) may have named snapshots. */
  void noteIfSnapshots(Path directory) {
    if (!options.skipNothing()
        && SnapshotFolders.matches(
            PathNames.lastName(directory), () -> PathNames.name(directory))) {
      SnapshotFolders.noteCounted(findings, PathNames.name(directory));
    }
  }

  private boolean isExcluded(Path path, Path real, boolean directory) {
    if (excludes.isEmpty()) {
      return false;
    }
    String name = PathNames.lastName(path);
    return isRealName(name) && isExcluded(new WalkedPath(path, real), name, directory);
  }

  /** "." and ".." are not the directory's name: --exclude '.*' must not empty a scan of ".". */
  public static boolean isRealName(String name) {
    return !name.isEmpty() && !name.equals(".") && !name.equals("..");
  }

  private boolean isExcluded(WalkedPath walked, String name, boolean directory) {
    return !excludes.isEmpty() && excludes.match(name, directory, walked::spellings);
  }

  private boolean skip(Skip reason) {
    findings.skip(reason);
    return true;
  }

  private boolean isOwn(Path real) {
    return own.stream().anyMatch(path -> path.real.equals(real));
  }

  private boolean isSame(Path directory, byte[] real, FileInfo.@Nullable Identity identity) {
    byte[] bytes = PathNames.bytes(directory);
    try {
      return Arrays.equals(bytes, real)
          || identity != null && identity.equals(system.stat(bytes, true).identity());
    } catch (IOException notCreatedYet) {
      return false;
    }
  }
}
