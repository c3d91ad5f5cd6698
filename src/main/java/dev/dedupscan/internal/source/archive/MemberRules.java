package dev.dedupscan.internal.source.archive;

import com.google.common.base.Splitter;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.scratch.KeyTable;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.walk.Excludes;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.SnapshotFolders;
import dev.dedupscan.internal.source.walk.VolumeMode;
import dev.dedupscan.internal.source.walk.WalkContext;
import dev.dedupscan.internal.source.walk.WalkOptions;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which members of one archive count and in which volume, as a walk of the unpacked files
 * would. An archiver writes each folder that it was given before the rest, so such a folder acts as
 * an argument.
 */
final class MemberRules implements Closeable {
  private static final int PATH_LIMIT = 32 * Sizes.KIB;

  private final FoundFile archive;
  private final boolean argument;
  private final WalkOptions options;
  private final Excludes excludes;
  private final Findings findings;
  private final Listings listings;
  private final VolumeNames volumes;
  private final KeyTable counted;
  private final long startedMillis;
  private @Nullable List<String> root;
  private List<String> lastSkipped = List.of();

  MemberRules(
      FoundFile archive,
      boolean argument,
      WalkOptions options,
      WalkContext context,
      Findings findings) {
    this.archive = archive;
    this.argument = argument;
    this.options = options;
    this.findings = findings;
    listings = new Listings(findings);
    excludes = new Excludes(options.excludes());
    volumes = context.volumes();
    startedMillis = context.startedMillis();
    counted = new KeyTable(context.scratch());
  }

  private static List<String> namesOf(String path) {
    return Splitter.on('/')
        .omitEmptyStrings()
        .splitToStream(path)
        .filter(name -> !name.equals("."))
        .toList();
  }

  /** How reports call a member. */
  String nameOf(Member member) {
    return nameOf(namesOf(member.path()));
  }

  private String nameOf(List<String> names) {
    return (archive.name().equals("-") ? "" : archive.name() + "/") + String.join("/", names);
  }

  /** Says whether a member is to be read, and counts it as skipped otherwise. */
  boolean accepts(Member member) throws IOException {
    Structures.check(
        Math.max(member.path().length(), member.target().length()) <= PATH_LIMIT,
        "the name of a member is longer than the limit of 32 KiB");
    List<String> names = namesOf(member.path());
    boolean directory = member.type() == Member.Type.DIRECTORY;
    if (directory && (root == null || !startsWith(names, root))) {
      root = names;
    }
    if (isLeftOut(names, directory)) {
      return false;
    }
    listings.add(names, directory);
    boolean tooSmall = member.size() >= 0 && member.size() < options.minSize();
    switch (member.type()) {
      case DIRECTORY -> {}
      case SYMBOLIC_LINK -> findings.skip(Findings.Skip.LINK);
      case SPECIAL -> findings.skip(Findings.Skip.SPECIAL);
      case HARD_LINK -> skipHardLink(member, names);
      case FILE -> {
        if (tooSmall) {
          findings.skip(Findings.Skip.TOO_SMALL);
        }
        remember(names);
        return !tooSmall;
      }
    }
    return false;
  }

  private static boolean startsWith(List<String> names, List<String> folder) {
    return names.size() >= folder.size() && names.subList(0, folder.size()).equals(folder);
  }

  private int depthOfRoot(List<String> names) {
    return root != null && startsWith(names, root) ? root.size() : 0;
  }

  /** Judges a member and each folder above it. A folder that is left out counts once. */
  private boolean isLeftOut(List<String> names, boolean directory) {
    if (!lastSkipped.isEmpty() && startsWith(names, lastSkipped)) {
      return true;
    }
    int top = depthOfRoot(names);
    for (int depth = Math.max(1, top); depth <= names.size(); depth++) {
      List<String> path = names.subList(0, depth);
      String name = names.get(depth - 1);
      boolean folder = directory || depth < names.size();
      Supplier<String> whole = () -> "/" + String.join("/", path);
      if (excludes.match(
          name,
          folder,
          () ->
              new Excludes.Spellings(
                  nameOf(path), whole.get(), String.join("/", path.subList(top, path.size()))))) {
        findings.skip(Findings.Skip.EXCLUDED);
      } else if (folder
          && depth > top
          && !options.skipNothing()
          && SnapshotFolders.matches(name, whole)) {
        SnapshotFolders.noteSkipped(findings, nameOf(path));
        findings.skip(Findings.Skip.SNAPSHOT);
      } else {
        continue;
      }
      lastSkipped = path;
      return true;
    }
    return false;
  }

  private void remember(List<String> names) throws IOException {
    if (counted.put(hashOf(names), names.size(), 0) != KeyTable.ABSENT) {
      findings.note(
          NoteKind.SAME_DATA_TWICE,
          "%s is in its archive more than once. Each version is counted, though only the last would be unpacked.",
          nameOf(names));
    }
  }

  private static long hashOf(List<String> names) {
    return SplitMix.of(String.join("/", names));
  }

  /** A hard link has no data of its own, and that of its first name has gone by. */
  private void skipHardLink(Member link, List<String> names) throws IOException {
    List<String> target = namesOf(link.target());
    findings.skip(Findings.Skip.REACHED_TWICE);
    if (counted.get(hashOf(target), target.size()) == KeyTable.ABSENT) {
      findings.error(
          nameOf(names),
          "it is a hard link whose data lies under a name that was left out: " + nameOf(target),
          0);
    } else if (hasOwnVolumes() && !volumeNameOf(link, names).equals(volumeNameOf(link, target))) {
      findings.note(
          NoteKind.VOLUMES_APPROXIMATE,
          "A hard-linked file in %s counts only in the volume of its first name.",
          archive.name());
    }
  }

  private boolean hasOwnVolumes() {
    return options.volumes().isGroup()
        || options.volumes() == VolumeMode.FILES
        || options.volumes() == VolumeMode.CHILDREN && argument;
  }

  private String volumeNameOf(Member member, List<String> names) {
    if (options.volumes().isGroup()) {
      OptionalLong modified = OptionalLong.of(member.modifiedMillis());
      return options.volumes().groupOf(nameOf(names), modified, startedMillis);
    }
    int depth =
        options.volumes() == VolumeMode.FILES
            ? names.size()
            : depthOfRoot(names) + options.volumeDepth();
    return nameOf(names.subList(0, Math.min(depth, names.size())));
  }

  int volumeOf(Member member) {
    return hasOwnVolumes()
        ? volumes.idOf(volumeNameOf(member, namesOf(member.path())))
        : archive.volumeIn(volumes);
  }

  @Override
  public void close() throws IOException {
    listings.close();
    counted.close();
  }
}
