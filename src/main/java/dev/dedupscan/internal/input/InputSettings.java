package dev.dedupscan.internal.input;

import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.walk.ArgumentCheck;
import dev.dedupscan.internal.walk.WalkOptions;
import java.util.List;
import java.util.stream.Stream;

/** What is read, and how. */
public record InputSettings(
    WalkOptions walk,
    FileSystemAccess.Options read,
    boolean decodeImages,
    boolean allowOutsideImages) {
  /** Refuses wrong paths. Returns whether some input is a stream, which can be read only once. */
  public boolean check() {
    return ArgumentCheck.check(walk, new FileSystemAccess(read, new Findings()));
  }

  /** The first paths and path lists, as a report lists them. */
  public List<String> names() {
    return Stream.concat(walk.paths().stream(), walk.pathLists().stream())
        .limit(Findings.LIST_LIMIT)
        .map(PathNames::name)
        .toList();
  }
}
