package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.util.TemporaryNames;
import dev.dedupscan.internal.source.walk.Excludes;
import dev.dedupscan.internal.source.walk.PathFilter;
import dev.dedupscan.internal.source.walk.SnapshotFolders;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a walk decides from names alone, for listings that are not made by the walker. */
final class NameRules {
  private final Excludes excludes;
  private final boolean skipNothing;

  /** Throws {@link InvalidSettingException} for a malformed glob. */
  NameRules(List<String> globs, boolean skipNothing) {
    this.excludes = new Excludes(globs);
    this.skipNothing = skipNothing;
  }

  /**
   * Why a path is left out, or null if it is not.
   *
   * @param typed the argument as it was given, then the names below it
   * @param real the absolute path
   * @param below the names below the argument; empty for the argument itself
   */
  Findings.@Nullable Skip judge(String typed, String real, String below, boolean directory) {
    String path = typed.replaceFirst("/+$", "");
    String name = path.substring(path.lastIndexOf('/') + 1);
    if (!PathFilter.isRealName(name)) {
      return null;
    }
    if (excludes.match(name, directory, () -> new Excludes.Spellings(path, real, below))) {
      return Findings.Skip.EXCLUDED;
    }
    if (directory && below.isEmpty()) {
      return null;
    }
    if (TemporaryNames.matches(name, directory)) {
      return Findings.Skip.OWN_FILE;
    }
    return directory && !skipNothing && SnapshotFolders.matches(name, () -> real)
        ? Findings.Skip.SNAPSHOT
        : null;
  }
}
