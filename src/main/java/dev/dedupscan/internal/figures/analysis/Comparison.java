package dev.dedupscan.internal.figures.analysis;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.model.ComparedScan;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.figures.fold.CutColumns;
import dev.dedupscan.internal.figures.fold.ReportParts;
import dev.dedupscan.internal.figures.fold.ReportPlan;
import dev.dedupscan.internal.figures.fold.ShardFold;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.report.Change;
import dev.dedupscan.report.Difference;
import dev.dedupscan.report.NoteGroup;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Works out the {@link Difference} between two scans. */
public final class Comparison {
  private static final double MILLIS_PER_DAY = 86_400_000;

  /** Scans that are closer than this say nothing of a day. */
  private static final long LEAST_MILLIS = 3_600_000;

  private static final int SECTOR = 4 * Sizes.KIB;

  private final ComparedScan older;
  private final ComparedScan newer;
  private final Notes notes;
  private final Resources resources;

  /** What the passes over the entries may use. */
  public record Resources(int threads, long spareBytes, ScanListener listener) {}

  /** It adds to the notes. */
  public Comparison(ComparedScan older, ComparedScan newer, Notes notes, Resources resources) {
    this.older = older;
    this.newer = newer;
    this.notes = notes;
    this.resources = resources;
  }

  /** {@code keep} is 0 for no projection. */
  public Difference run(List<Target> targets, int keep) throws IOException {
    Recording recording = older.recording();
    ReportPlan matched = ReportPlan.ofBoth(older, newer, targets);

    List<Integer> plain =
        IntStream.range(0, recording.cuts().size())
            .filter(cut -> recording.cuts().get(cut).isPlain())
            .boxed()
            .toList();
    require(
        !plain.isEmpty() || !targets.isEmpty(),
        "the scans have no block size and no target in common; name a target that both hold with -t, or scan again with the same options");
    Report before = report(older, matched);
    Report after = report(newer, matched);
    VolumePairs pairs = pairVolumes();
    Supplier<ChangeFolds> newFolds =
        () -> new ChangeFolds(recording, newer.entries(), pairs, sections(plain, matched, pairs));
    List<ChangeSection> sections =
        ShardFold.run(
                older.entries(),
                newFolds,
                resources.threads,
                resources.spareBytes,
                resources.listener)
            .sections;

    Double days = days();
    Changes changes = new Changes(pairs.names, days, keep);
    List<Change> results = new ArrayList<>();
    ChangeSection sectors = null;
    for (int i = 0; i < plain.size(); i++) {
      int blockSize = recording.cuts().get(plain.get(i)).blockSize();
      results.add(changes.ofBlocks(blockSize, sections.get(i), dataBlocks(sections.get(i))));
      if (blockSize == SECTOR && recording.sampling().index() == 1) {
        sectors = sections.get(i);
      }
    }
    List<Change> onTargets = new ArrayList<>();

    for (int i = 0; i < targets.size(); i++) {
      ChangeSection section = sections.get(plain.size() + i);
      Changes.Stored stored =
          new Changes.Stored(
              matched.targets().get(i), before.targets().get(i), after.targets().get(i));
      onTargets.add(changes.onTarget(stored, section, dataBlocks(section), sectors, notes));
    }
    addNotes("older", before);
    addNotes("newer", after);
    if (!older.without().isEmpty() || !newer.without().isEmpty()) {
      notes.add(
          NoteKind.FIGURE_LEFT_OUT,
          "The volumes named with --without are left out of both scans. The scans' own sizes, and the estimates of metadata, still include their files.");
    }
    return new Result(
        before,
        after,
        List.copyOf(results),
        List.copyOf(onTargets),
        days,
        keep,
        VolumePairs.countUnpaired(pairs.ofOlder, pairs.olderGroups, older),
        VolumePairs.countUnpaired(pairs.ofNewer, pairs.newerGroups, newer),
        List.copyOf(notes.groups()));
  }

  private VolumePairs pairVolumes() {
    if (!older.recording().volumes()) {
      return VolumePairs.none();
    }
    if (isByAge(older) || isByAge(newer)) {
      notes.add(
          NoteKind.FIGURE_LEFT_OUT,
          "Figures per volume are left out, since files pass from one age to the next without changing.");
      return VolumePairs.none();
    }
    return VolumePairs.of(older, newer);
  }

  private static boolean isByAge(ComparedScan side) {
    return side.summary().scans().stream()
        .anyMatch(
            single -> single.grouped() && single.volumes().stream().anyMatch(VolumeMode::isAge));
  }

  private Report report(ComparedScan side, ReportPlan matched) throws IOException {
    if (matched.sources().isEmpty()) {
      return new ReportParts(new Notes()).report(side.summary(), false);
    }
    return ReportFolds.run(
            side.summary(),
            side.totals(),
            matched,
            resources.threads,
            resources.spareBytes,
            resources.listener)
        .report(side.summary(), new Notes());
  }

  private List<ChangeSection> sections(
      List<Integer> plainCuts, ReportPlan matched, VolumePairs pairs) {
    Recording recording = older.recording();
    List<ChangeSection> sections = new ArrayList<>();
    for (int cut : plainCuts) {
      sections.add(
          new ChangeSection(
              new CutColumns(cut, new int[0]),
              recording.cuts().get(cut).blockSize(),
              null,
              recording.sampling(),
              pairs.names.size()));
    }
    for (int i = 0; i < matched.sources().size(); i++) {
      Target target = matched.targets().get(i);
      sections.add(
          new ChangeSection(
              matched.sources().get(i),
              target.cut().blockSize(),
              target,
              recording.sampling(),
              pairs.names.size()));
    }
    return sections;
  }

  private Changes.DataBlocks dataBlocks(ChangeSection section) throws IOException {
    Recording.EntryStream stream = older.summary().recording().blockStream(section.source.cut());
    return new Changes.DataBlocks(
        BlockReader.tally(older.totals(), stream, Tally.DATA_BLOCKS),
        BlockReader.tally(newer.totals(), stream, Tally.DATA_BLOCKS));
  }

  private @Nullable Double days() {
    long millis = started(newer) - started(older);
    if (millis <= -LEAST_MILLIS) {
      notes.add(
          NoteKind.SCANS_SWAPPED,
          "The second scan was made before the first, so there is no daily rate. For a change over time, name the older one first.");
    } else if (millis < LEAST_MILLIS) {
      notes.add(
          NoteKind.FIGURE_LEFT_OUT,
          "The daily rate is left out, since the scans began within an hour of each other.");
    }
    return millis < LEAST_MILLIS ? null : millis / MILLIS_PER_DAY;
  }

  /** The scans of several hosts count from the last to begin. */
  private static long started(ComparedScan side) {
    return side.summary().scans().stream()
        .mapToLong(single -> single.origin().startedMillis())
        .max()
        .orElseThrow();
  }

  /** A note that both scans have, such as one on a target, is given once. */
  private void addNotes(String which, Report scan) {
    if (scan.status() != Report.Status.COMPLETE) {
      notes.add(
          NoteKind.PARTIAL_SCAN,
          "The %s scan is partial, so what it missed shows as %s.",
          which,
          which.equals("older") ? "added" : "removed");
    }
    for (NoteGroup group : scan.noteGroups()) {
      if (group.isWarning() || group.code().equals(NoteKind.RANDOM_CHUNKER.code)) {
        group.sentences().forEach(text -> notes.add(NoteKind.ofCode(group.code()), text));
      }
    }
  }

  private record Result(
      Report older,
      Report newer,
      List<Change> results,
      List<Change> targets,
      @Nullable Double days,
      int keep,
      int removedVolumes,
      int addedVolumes,
      List<NoteGroup> noteGroups)
      implements Difference {}
}
