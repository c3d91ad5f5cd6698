package dev.dedupscan.internal.source.archive;

import com.google.common.base.Splitter;
import dev.dedupscan.internal.core.catalog.FileRow;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.settings.Excludes;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.walk.Selection;
import dev.dedupscan.internal.source.walk.Volumes;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which members of one archive count and in which volume, as a walk of the unpacked files
 * would. An archiver writes each folder that it was given before the rest, so such a folder acts as
 * an argument.
 */
final class MemberRules implements Closeable {
  private static final int PATH_LIMIT = 32 * Sizes.KIB;

  private final Input archive;
  private final FileRow file;
  private final boolean argument;
  private final Selection selection;
  private final Findings findings;
  private final Listings listings;
  private final Volumes volumes;
  private final MemberVersions versions;

  /** Whether some name has come twice, so that its earlier version must be subtracted. */
  boolean hasReplaced;

  private @Nullable List<String> root;
  private List<String> lastSkipped = List.of();

  /**
   * The folder that was judged last and is not left out, so that a deep tree has each folder judged
   * once.
   */
  private List<String> lastEntered = List.of();

  MemberRules(
      Input archive,
      FileRow file,
      boolean argument,
      WalkContext context,
      Findings findings,
      MemberVersions versions) {
    this.archive = archive;
    this.file = file;
    this.argument = argument;

    this.findings = findings;
    listings = new Listings(findings);
    selection = new Selection(context.options(), findings);
    volumes = context.volumes();

    this.versions = versions;
  }

  private static List<String> namesOf(String path) {
    return Splitter.on('/')
        .omitEmptyStrings()
        .splitToStream(path)
        .filter(name -> !name.equals("."))
        .toList();
  }

  /** How reports call a member. */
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
      lastEntered = List.of();
    }
    if (isLeftOut(names, directory)) {
      return false;
    }
    if (member.type() == Member.Type.HARD_LINK && names.equals(namesOf(member.target()))) {
      // GNU tar writes a file that it is given twice as a link to itself.
      findings.skip(Findings.Skip.SHOWN_TWICE);
      return false;
    }
    if (!directory && versions.contains(names) && !replacesEarlier(names)) {
      return false;
    }
    listings.add(names, directory);
    if (!directory) {
      versions.add(names);
    }

    switch (member.type()) {
      case DIRECTORY -> {}
      case SYMBOLIC_LINK -> findings.skip(Findings.Skip.LINK);
      case SPECIAL -> findings.skip(Findings.Skip.SPECIAL);
      case HARD_LINK -> skipHardLink(member, names);
      case FILE -> {
        return !selection.skipsBySize(member.size());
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
    int known = 0;
    while (known < Math.min(lastEntered.size(), names.size() - 1)
        && lastEntered.get(known).equals(names.get(known))) {
      known++;
    }
    for (int depth = Math.max(known + 1, top); depth <= names.size(); depth++) {
      List<String> path = names.subList(0, depth);
      Supplier<Excludes.Spellings> spellings =
          () ->
              new Excludes.Spellings(
                  nameOf(path),
                  "/" + String.join("/", path),
                  String.join("/", path.subList(top, path.size())));
      if (selection.skipsByName(
          names.get(depth - 1), directory || depth < names.size(), depth == top, spellings)) {
        lastSkipped = path;
        return true;
      }
    }
    lastEntered = directory ? names : names.subList(0, Math.max(0, names.size() - 1));
    return false;
  }

  /** Takes a name that has come before. Returns whether this version is the one to count. */
  private boolean replacesEarlier(List<String> names) {
    findings.skip(Findings.Skip.SHOWN_TWICE);
    if (archive.kind() == Input.Kind.STREAM) {
      findings.note(
          NoteKind.SAME_DATA_SKIPPED,
          "%s is in its archive more than once. A pipe cannot be read again, so its first version is counted in place of its last.",
          nameOf(names));
      return false;
    }
    findings.note(
        NoteKind.SAME_DATA_SKIPPED,
        "%s is in its archive more than once. Only its last version is counted, as only that would be unpacked.",
        nameOf(names));
    hasReplaced = true;
    return true;
  }

  /** A hard link has no data of its own, and that of its first name has gone by. */
  private void skipHardLink(Member link, List<String> names) throws IOException {
    List<String> target = namesOf(link.target());
    findings.skip(Findings.Skip.REACHED_TWICE);
    if (!versions.contains(target)) {
      findings.error(
          nameOf(names),
          "it is a hard link whose data lies under a name that was left out: " + nameOf(target),
          0);
      return;
    }
    versions.link(names, target);
    if (hasOwnVolumes()
        && !volumes
            .nameOf(rowOf(infoOf(link, null), names))
            .equals(volumes.nameOf(rowOf(infoOf(link, null), target)))) {
      findings.note(
          NoteKind.VOLUMES_APPROXIMATE,
          "A hard-linked file in %s counts only in the volume of its first name.",
          archive.name());
    }
  }

  private boolean hasOwnVolumes() {
    return volumes.rule().divides(argument);
  }

  /** A member belongs to the owner of its archive. */
  private FileRow rowOf(FileInfo member, List<String> names) {
    String folder = argument ? String.join("/", names.subList(0, depthOfRoot(names))) : null;
    FileRow row =
        new FileRow(
            file.place.member(String.join("/", names), folder),
            FileRow.Kind.FILE,
            member.size(),
            member,
            file.owner);
    row.comparable = true;
    return row;
  }

  /** A member whose size is known only at its end is taken to have no end. */
  private static FileInfo infoOf(Member member, FileInfo.@Nullable Identity identity) {
    long size = member.size() < 0 ? Long.MAX_VALUE : member.size();
    return new FileInfo(
        FileInfo.Type.FILE,
        size,
        size,
        TimeUnit.MILLISECONDS.toNanos(member.modifiedMillis()),
        1,
        identity);
  }

  /**
   * Tells the member that was accepted last from all others, and from other versions of its name.
   */
  long keyOf(Member member) throws IOException {
    return versions.keyOf(namesOf(member.path()));
  }

  /** The member that was accepted last, with the hashes by which every run of the scan knows it. */
  Input inputOf(Member member) throws IOException {
    List<String> names = namesOf(member.path());
    long key = keyOf(member);
    FileInfo.Identity outer = archive.info().identity();
    FileInfo.Identity identity =
        outer == null
            ? null
            : new FileInfo.Identity(outer.device(), SplitMix.of(outer.number(), key));
    Input input =
        new Input(
                nameOf(names),
                SplitMix.of(archive.pathHash(), key),
                infoOf(member, identity),
                archive.volume(),
                archive.alias(),
                Input.Opener.NONE)
            .withView(archive.view());
    return hasOwnVolumes()
        ? input.inVolume(volumes.numberOf(rowOf(input.info(), names), input))
        : input;
  }

  @Override
  public void close() {
    listings.close();
  }
}
