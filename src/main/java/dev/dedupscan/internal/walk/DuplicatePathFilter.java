package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.util.PathHash;
import dev.dedupscan.internal.walk.VisitedFiles.Seen;
import java.io.IOException;
import java.util.HashSet;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lets each file into the totals once, and into each volume that reaches it once.
 *
 * <p>Remembering every file would cost memory and time. A file with one link is reached twice only
 * if its directory is, or if it is named or mounted by itself. So directories are remembered, and
 * only those files for which the directory does not tell.
 */
final class DuplicatePathFilter {
  private final VolumeMode mode;
  private final Findings findings;
  private final VolumeNames volumes;
  private final VisitedFiles visited;
  private final FoundFile.Sink sink;
  private final Set<FileInfo.Identity> watched = new HashSet<>();
  private boolean watchAll;
  private boolean everyRoute;

  DuplicatePathFilter(
      WalkOptions options,
      Findings findings,
      VolumeNames volumes,
      VisitedFiles visited,
      FoundFile.Sink sink) {
    this.mode = options.volumes();
    this.findings = findings;
    this.volumes = volumes;
    this.visited = visited;
    this.sink = sink;
  }

  /** Announces, before the walk, a file that can be reached other than through its directory. */
  void watch(FileInfo info) {
    if (info.type() == FileInfo.Type.FILE && info.identity() != null) {
      watched.add(info.identity());
    }
  }

  void watchAll() {
    watchAll = true;
  }

  /** Has a directory listed again for each further argument that reaches it. */
  void enterEveryRoute() {
    everyRoute = true;
  }

  /** Registers the volume that a directory starts, which may turn out empty or unreadable. */
  void register(WalkedPath directory) {
    if (mode == VolumeMode.ARGUMENTS || mode == VolumeMode.CHILDREN && !directory.isRoot()) {
      volumes.idOf(PathNames.name(volumeOf(directory)));
    }
  }

  /**
   * Notes a directory, and returns null if listing it can bring nothing new. Seen through another
   * mount it can, since a bind mount shows none of the file systems mounted below its source.
   */
  @Nullable Seen enter(WalkedPath directory, FileInfo info, long mount) throws IOException {
    // As an argument it is split into volumes, unlike the child of the same name.
    boolean split = mode == VolumeMode.CHILDREN && directory.isRoot();
    long scope = split ? ~scopeOf(directory) : scopeOf(directory);
    long route = everyRoute ? PathHash.append(mount, directory.typedRoot()) : mount;
    if (!visited.isNewRoute(info.identity(), PathHash.append(route, scope))) {
      findings.skip(Findings.Skip.REACHED_TWICE);
      return null;
    }
    return visited.see(info.identity(), scope);
  }

  /** Passes a file on unless its volume has it. {@code parent} is its directory's sighting. */
  void offer(WalkedPath walked, FileInfo info, Seen parent) throws IOException {
    boolean remembered =
        watchAll
            || walked.isRoot()
            || info.links() != 1
            || !watched.isEmpty() && watched.contains(info.identity());
    Seen seen = remembered ? visited.see(info.identity(), scopeOf(walked)) : parent;

    boolean alias = seen != Seen.FIRST;
    if (seen == Seen.AGAIN || alias && info.type() == FileInfo.Type.PIPE) {
      findings.skip(Findings.Skip.REACHED_TWICE);
    } else {
      sink.accept(
          new FoundFile(
              walked.typed(),
              PathHash.of(walked.real()),
              info,
              volumeId(walked),
              alias,
              walked.isRoot()));
    }
  }

  private OptionalInt volumeId(WalkedPath file) {
    if (mode == VolumeMode.NONE) {
      return OptionalInt.of(0);
    }
    String name = PathNames.name(volumeOf(file));
    return name.equals(file.name()) ? FoundFile.OWN_VOLUME : OptionalInt.of(volumes.idOf(name));
  }

  private long scopeOf(WalkedPath walked) {
    return mode == VolumeMode.NONE ? VisitedFiles.WHOLE_SCAN : PathHash.of(volumeOf(walked));
  }

  private byte[] volumeOf(WalkedPath walked) {
    return switch (mode) {
      case ARGUMENTS -> walked.typedRoot();
      case CHILDREN -> walked.topChild();
      case FILES, NONE -> walked.typed();
    };
  }
}
