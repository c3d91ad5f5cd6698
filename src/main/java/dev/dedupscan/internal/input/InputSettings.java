package dev.dedupscan.internal.input;

import com.google.common.collect.Iterables;
import dev.dedupscan.internal.content.FileSystemAccess;
import dev.dedupscan.internal.content.ReadOptions;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.walk.ArgumentCheck;
import dev.dedupscan.internal.walk.WalkOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What is read, and how. */
public record InputSettings(
    WalkOptions walk, ReadOptions read, boolean decodeImages, boolean allowOutsideImages) {
  /**
   * Refuses wrong paths, and returns whether some input is a stream, which can be read only once.
   */
  public boolean check() {
    return ArgumentCheck.check(walk, new FileSystemAccess(read, new Findings()));
  }

  /** The first paths and path lists, as a report lists them. */
  public List<String> names() {
    List<String> names = new ArrayList<>();
    for (Path path :
        Iterables.limit(Iterables.concat(walk.paths(), walk.pathLists()), Findings.LIST_LIMIT)) {
      names.add(PathNames.name(path));
    }
    return names;
  }
}
