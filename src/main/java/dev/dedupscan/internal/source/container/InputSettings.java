package dev.dedupscan.internal.source.container;

import dev.dedupscan.internal.core.findings.DiskNotes;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.PathNames;
import dev.dedupscan.internal.source.os.StorageWatch;
import dev.dedupscan.internal.source.os.SystemFiles;
import dev.dedupscan.internal.source.os.WatchedFiles;
import dev.dedupscan.internal.source.walk.ArgumentCheck;
import dev.dedupscan.internal.source.walk.WalkOptions;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What is read, and how.
 *
 * @param storage makes the way to the scanned data, and may note its limits
 */
public record InputSettings(
    WalkOptions walk,
    FileSystemAccess.Options read,
    boolean decodeImages,
    boolean allowOutsideImages,
    boolean countBases,
    Inside inside,
    Function<Findings, SystemFiles> storage) {
  /** The ways of looking inside inputs that change the figures. */
  public record Inside(boolean skipFreeSpace, boolean alignPartitions, boolean openArchives) {
    /** Adds what can be said of the disks only once all are known. */
    public void addNotes(Findings findings) {
      DiskNotes.addTo(findings, skipFreeSpace);
      if ((skipFreeSpace || alignPartitions) && findings.disks().isEmpty()) {
        findings.note(
            NoteKind.OPTION_UNUSED,
            "No disk was found, so %s changed nothing.",
            skipFreeSpace ? "--skip-free-space" : "--align-partitions");
      } else if (alignPartitions) {
        findings.note(
            NoteKind.PARTITIONS_ALIGNED,
            "Under --align-partitions, each partition and logical volume was cut from its own start, as if it were aligned.");
      }
    }
  }

  /** Refuses wrong paths. Returns whether some input is a stream, which can be read only once. */
  public boolean check(StorageWatch watch) {
    FileSystemAccess access =
        new FileSystemAccess(
            read, new Findings(), new WatchedFiles(storage.apply(new Findings()), watch));
    try {
      return ArgumentCheck.check(walk, access);
    } finally {
      access.system().close();
    }
  }

  /** The first paths and path lists, as a report lists them. */
  public List<String> names() {
    return Stream.concat(walk.paths().stream(), walk.pathLists().stream())
        .limit(Findings.LIST_LIMIT)
        .map(PathNames::name)
        .toList();
  }
}
