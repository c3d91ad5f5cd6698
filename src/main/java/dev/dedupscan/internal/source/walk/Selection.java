package dev.dedupscan.internal.source.walk;

import com.google.common.collect.Sets;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.Findings.Skip;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.settings.Excludes;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.TemporaryNames;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Supplier;

/**
 * Decides by name and size what a scan leaves out, and counts it. The same rules hold for a walk,
 * for the members of an archive and for a listing on a cluster. Thread-safe.
 */
public final class Selection {
  private final Excludes excludes;
  private final boolean skipNothing;
  private final long minSize;
  private final Findings findings;

  public Selection(ScanOptions options, Findings findings) {
    excludes = new Excludes(options.get(Options.EXCLUDE));
    skipNothing = options.get(Options.SKIP_NOTHING);
    minSize = options.get(Options.MIN_SIZE);
    this.findings = findings;
  }

  /** Whether a file may be excluded on one way to it and not on another. */
  boolean dependsOnPath() {
    return excludes.dependOnPath();
  }

  /**
   * Judges a file or directory by its name. The spellings of its path are asked for only if a rule
   * needs them.
   *
   * @param named whether the user named it, in which case a snapshot folder is entered
   */
  public boolean skipsByName(
      String name, boolean directory, boolean named, Supplier<Excludes.Spellings> path) {
    // "." and ".." are not the directory's name: --exclude '.*' must not empty a scan of ".".
    if (name.isEmpty() || name.equals(".") || name.equals("..")) {
      return false;
    }
    List<String> globs = excludes.isEmpty() ? List.of() : excludes.matching(name, directory, path);
    if (!globs.isEmpty()) {
      globs.forEach(findings::matched);
      return skip(Skip.EXCLUDED);
    }
    if (directory && named) {
      return false;
    }
    if (TemporaryNames.matches(name, directory)) {
      return skip(Skip.OWN_FILE);
    }
    if (directory && !skipNothing && SnapshotFolders.matches(name, () -> path.get().real())) {
      SnapshotFolders.noteSkipped(findings, path.get().typed());
      return skip(Skip.SNAPSHOT);
    }
    return false;
  }

  /**
   * Whether something of this size, which is negative if it is unknown, is too small to be counted.
   */
  public boolean isTooSmall(long size) {
    return size >= 0 && size < minSize;
  }

  /**
   * Judges what would be counted: a file, a virtual disk or a member, but never a container of
   * those.
   */
  public boolean skipsBySize(long size) {
    return isTooSmall(size) && skip(Skip.TOO_SMALL);
  }

  /** Counts something that is left out, and returns true. */
  public boolean skip(Skip reason) {
    findings.skip(reason);
    return true;
  }

  /** Once everything has been found, warns of each {@code --exclude} that left nothing out. */
  public static void noteUnusedGlobs(ScanOptions options, Findings findings) {
    for (String glob :
        Sets.difference(
            new LinkedHashSet<>(options.get(Options.EXCLUDE)), findings.matchedGlobs())) {
      findings.note(
          NoteKind.EXCLUDE_UNUSED, "--exclude '%s' matched nothing.%s", glob, likelyMistake(glob));
    }
  }

  private static String likelyMistake(String glob) {
    if (glob.contains(",") || glob.contains(";")) {
      return " Commas and braces do not make a list, so give each glob an --exclude of its own.";
    }
    if (glob.startsWith("~")) {
      return " The shell has not replaced its ~, so write the whole path.";
    }
    return glob.equals(glob.strip())
        ? ""
        : " It begins or ends with a space or a line end, which counts as part of the name.";
  }
}
