package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.content.InputSink;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.scratch.PathStack;
import dev.dedupscan.internal.scratch.ScratchSpace;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.file.Path;

/**
 * Finds the inputs that the options name. It opens none of them, apart from asking a block device
 * for its size, so two walks over the same options do not disturb each other.
 */
public final class Walker {
  private final WalkOptions options;
  private final FileSystemAccess access;
  private final Findings findings;
  private final VolumeNames volumes;
  private final ScratchSpace scratch;

  public Walker(
      WalkOptions options,
      FileSystemAccess access,
      Findings findings,
      VolumeNames volumes,
      ScratchSpace scratch) {
    this.options = options;
    this.access = access;
    this.findings = findings;
    this.volumes = volumes;
    this.scratch = scratch;
  }

  /**
   * Checks the options before a scan.
   *
   * @return whether an input or a path list is a stream, which can be read only once
   * @throws InvalidSettingException for a missing path, a bad glob, a character device, or a disk
   *     given with its own partition
   */
  public static boolean check(WalkOptions options, FileSystemAccess access) {
    return ArgumentCheck.check(options, access);
  }

  /** Passes each input to the sink: first those of the paths, then those of the path lists. */
  public void walk(InputSink sink) throws IOException {
    walkUnnumbered(volumes.numbering(sink));
  }

  /**
   * As {@link #walk}, for a sink that may drop files and ends in {@link VolumeNames#numbering}. A
   * dropped file then leaves no empty volume behind.
   */
  public void walkUnnumbered(InputSink sink) throws IOException {
    try (VisitedFiles sightings = new VisitedFiles(scratch);
        PathStack pending = new PathStack(scratch, 256 * Sizes.KIB)) {
      PathFilter selection = new PathFilter(options, access, findings);
      DuplicatePathFilter admission =
          new DuplicatePathFilter(options, findings, volumes, sightings, sink);
      Roots roots = new Roots(options, access, findings, selection, admission, pending);
      roots.walkArguments();
      for (Path file : options.pathLists()) {
        try (PathList list = new PathList(file)) {
          Path path = list.next();
          if (path == null) {
            findings.note("The path list " + PathNames.name(file) + " is empty.");
          }
          for (; path != null; path = list.next()) {
            roots.walkListed(path);
          }
        }
      }
    }
  }
}
