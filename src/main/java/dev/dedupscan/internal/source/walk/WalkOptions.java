package dev.dedupscan.internal.source.walk;

import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a walk covers. {@code Path.of("-")} is standard input, as a path or as a path list.
 *
 * @param pathLists files that name more paths, in lines or separated by NUL
 * @param skipNothing whether to enter pseudo file systems and snapshot directories too
 * @param volumeDepth how far below an argument the volumes of {@link VolumeMode#CHILDREN} lie
 * @param fileFilter a file that fails it is skipped as excluded
 * @param ownPaths files and directories that the scan writes; they need not exist yet
 */
public record WalkOptions(
    List<Path> paths,
    List<Path> pathLists,
    List<String> excludes,
    boolean oneFileSystem,
    long minSize,
    boolean skipNothing,
    VolumeMode volumes,
    int volumeDepth,
    @Nullable Predicate<Path> fileFilter,
    List<Path> ownPaths) {

  /** Copies the lists. */
  public WalkOptions {
    paths = List.copyOf(paths);
    pathLists = List.copyOf(pathLists);
    excludes = List.copyOf(excludes);
    ownPaths = List.copyOf(ownPaths);
  }
}
