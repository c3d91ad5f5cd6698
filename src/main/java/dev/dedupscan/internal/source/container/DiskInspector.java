package dev.dedupscan.internal.source.container;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.FoundDisk;
import dev.dedupscan.internal.core.findings.FoundFileSystem;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.source.content.Structures;
import dev.dedupscan.internal.source.image.ImageCandidates;
import dev.dedupscan.internal.source.partition.DiskLayout;
import dev.dedupscan.internal.source.partition.Region;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Looks inside whole disks: lists their file systems, and has free space either examined or
 * skipped. It does so when a reader opens the disk, so nothing else waits for it.
 */
final class DiskInspector {
  private static final int MISALIGNED_LISTED = 4;

  private final boolean skipsFreeSpace;
  private final WalkContext context;
  private final Findings findings;
  private final MirrorCheck mirrors;
  private final DiskSurvey.Maps maps;

  /**
   * {@code readsAll} says whether every byte of a disk is going to be read by a run that counts
   * deleted data.
   */
  DiskInspector(WalkContext context, boolean readsAll) {
    skipsFreeSpace = context.options().get(Options.SKIP_FREE_SPACE);
    this.context = context;
    mirrors = new MirrorCheck(context);
    findings = context.findings();
    maps =
        skipsFreeSpace
            ? DiskSurvey.Maps.READ
            : readsAll ? DiskSurvey.Maps.READ_WITH_FREE_SPACE : DiskSurvey.Maps.NOT_READ;
  }

  static boolean isSurelyDisk(Input input) {
    return input.kind() == Input.Kind.DEVICE || input.kind() == Input.Kind.VIRTUAL_DISK;
  }

  static boolean mayBeDisk(Input input) {
    return isSurelyDisk(input) || ImageCandidates.hasSizeOfDisk(input.size());
  }

  /** The disk's layout, or null for an ordinary file, which costs one small read. */
  @Nullable DiskLayout layoutOf(Input input, Content bytes) throws IOException {
    if (!DiskLayout.startsIn(bytes)
        && !isSurelyDisk(input)
        && !ImageCandidates.hasDiskName(input.name())) {
      return null;
    }
    DiskLayout layout = new DiskLayout(bytes);
    mirrors.add(input, layout);
    return isSurelyDisk(input) || layout.isDisk() ? layout : null;
  }

  /** The same input, which is looked into if it proves to be a disk. */
  Input inspect(Input input) {
    return mayBeDisk(input) ? input.withOpener(new Opener(input, input, null)) : input;
  }

  /** The same, for a piece of a disk that holds just this region. */
  Input inspect(Input piece, Input disk, Region region) {
    return piece.withOpener(new Opener(piece, disk, region.byItself()));
  }

  /** Lists a region whose bytes are read only as part of another. */
  void listUnplaced(Input disk, Region region) {
    list(disk, List.of(DiskSurvey.unread(region, region.doubt())));
  }

  private void list(Input disk, List<FoundFileSystem> fileSystems) {
    if (!disk.alias()) {
      context.report(
          disk, found -> found.disk(new FoundDisk(disk.pathHash(), disk.fullName(), fileSystems)));
    }
  }

  /** Surveys its input once, though a spot check opens it for every round. */
  private final class Opener implements Input.Opener {
    private final Input input;
    private final Input disk;
    private final @Nullable Region known;

    @GuardedBy("this")
    private boolean surveyed;

    @GuardedBy("this")
    private @Nullable DiskSurvey survey;

    Opener(Input input, Input disk, @Nullable Region known) {
      this.input = input;
      this.disk = disk;
      this.known = known;
    }

    @Override
    public synchronized Content open() throws IOException {
      Content bytes = input.opener().open();
      if (!surveyed) {
        survey = survey(bytes);
      }
      surveyed = true;
      if (survey == null || maps == DiskSurvey.Maps.NOT_READ) {
        return bytes;
      }
      FreeSpaceFinder space = new FreeSpaceFinder(survey, bytes, this::noteFailedMap);
      return skipsFreeSpace
          ? new TrimmedDisk(bytes, space)
          : new DeletedDataCounter(bytes, space, disk.pathHash(), disk.fullName());
    }

    private @Nullable DiskSurvey survey(Content bytes) throws IOException {
      Region region = known != null ? known : readLayout(bytes);
      if (region == null) {
        return null;
      }
      DiskSurvey found = new DiskSurvey(region, bytes, maps, context.stopped());
      if (context.stopped().getAsBoolean()) {
        // A stop cuts a survey short. This kind of fault leaves the disk for the next run.
        bytes.close();
        throw new IOException("the scan has been stopped");
      }
      list(disk, found.fileSystems);
      return found;
    }

    private @Nullable Region readLayout(Content bytes) {
      DiskLayout layout;
      try {
        layout = layoutOf(input, bytes);
      } catch (IOException e) {
        boolean matters = isSurelyDisk(input) || skipsFreeSpace;
        return matters
            ? Region.unplaced(Region.WHOLE_DISK, input.size(), Region.UNKNOWN, Structures.reason(e))
                .byItself()
            : null;
      }
      if (layout != null && !layout.misaligned.isEmpty() && !input.alias()) {
        noteMisaligned(layout.misaligned);
      }
      return layout == null ? null : layout.root;
    }

    private void noteMisaligned(List<String> partitions) {
      int listed = Math.min(partitions.size(), MISALIGNED_LISTED);
      context.report(
          disk,
          found ->
              found.note(
                  NoteKind.MISALIGNED_PARTITION,
                  "%s is not aligned to 4 KiB (%s%s), which hides duplicates. %s",
                  disk.fullName(),
                  String.join(", ", partitions.subList(0, listed)),
                  listed < partitions.size()
                      ? " and " + (partitions.size() - listed) + " more"
                      : "",
                  context.options().get(Options.ALIGN_PARTITIONS)
                      ? "An earlier run could not divide it, so it is cut as a whole."
                      : "--align-partitions shows what aligning it would save."));
    }

    private void noteFailedMap(FoundFileSystem found) {
      findings.note(
          skipsFreeSpace ? NoteKind.COUNTED_WHOLE : NoteKind.FREE_SPACE_UNKNOWN,
          "Some free space of %s (%s) counts as used, since its map changed or failed during the scan.",
          disk.fullName(),
          found.place());
    }
  }
}
