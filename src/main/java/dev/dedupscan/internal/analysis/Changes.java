package dev.dedupscan.internal.analysis;

import static dev.dedupscan.internal.analysis.ChangeSection.BOTH;
import static dev.dedupscan.internal.analysis.ChangeSection.NEW;
import static dev.dedupscan.internal.analysis.ChangeSection.OLD;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import dev.dedupscan.internal.block.Chunking;
import dev.dedupscan.internal.estimate.ChangeEstimator;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.internal.findings.Notes;
import dev.dedupscan.internal.targets.Repository;
import dev.dedupscan.internal.targets.StorageModel;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.Change;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.TargetResult;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Turns the sums of a {@link ChangeSection} into a {@link Change}.
 *
 * @param keep 0 for no projection
 */
record Changes(List<String> volumeNames, @Nullable Double days, int keep) {
  /** How many non-zero blocks each scan has in a section's cut. */
  record DataBlocks(long older, long newer) {}

  /** A target, and each scan by itself on it. */
  record Stored(Target target, TargetResult older, TargetResult newer) {}

  /** The figures from which all others follow. */
  private record Parts(Figure older, Figure newer, Figure kept, Figure added, Figure removed) {
    static Parts exact(long older, long newer, long both) {
      // Packing is not exact enough to keep these bounds by itself.
      long bounded = Math.max(Math.max(older, newer), Math.min(older + newer, both));
      return new Parts(
          Figure.exact(older),
          Figure.exact(newer),
          Figure.exact(older + newer - bounded),
          Figure.exact(bounded - older),
          Figure.exact(bounded - newer));
    }

    /**
     * The same where only this share of each replaced block is written anew, and the rest is kept.
     */
    Parts rewriting(double share) {
      long most = Math.min(added.value(), Math.round(removed.value() * (1 - share)));
      if (most == 0) {
        return this;
      }
      double spared = (double) most / removed.value();
      Figure moved = times(removed, spared);
      Figure less =
          new Figure(
              added.value() - moved.value(),
              Math.max(0, added.low() - moved.high()),
              added.high() - moved.low(),
              added.estimated());
      return new Parts(
          older,
          newer,
          sum(kept, moved),
          less,
          new Figure(
              removed.value() - moved.value(),
              removed.low() - moved.low(),
              removed.high() - moved.high(),
              removed.estimated()));
    }
  }

  Change ofBlocks(int blockSize, ChangeSection sums, DataBlocks blocks) {
    ChangeEstimator sample = sums.sample;
    if (sample == null) {
      Parts parts = Parts.exact(sums.totals[OLD], sums.totals[NEW], sums.totals[BOTH]);
      return change(blockSize, null, parts, 1, false, sums);
    }
    Figure kept = sample.kept(blocks.older, blocks.newer);
    Figure added = sample.added(blocks.newer);
    Figure removed = sample.removed(blocks.older);
    return change(
        blockSize,
        null,
        new Parts(sum(kept, removed), sum(kept, added), kept, added, removed),
        1,
        false,
        sums);
  }

  /** {@code replacedSectors} is {@link ChangeSection#replacedBytes} at 4 KiB, if that is known. */
  Change onTarget(
      Stored stored,
      ChangeSection sums,
      DataBlocks blocks,
      @Nullable Long replacedSectors,
      Notes notes) {
    StorageModel model = stored.target.model();
    Parts data = partsOf(stored, sums, blocks);
    Repository repository = model.repository();
    Parts parts = repository == null ? data : inRepository(repository, stored, data, sums.blocks);
    boolean floor = !model.deduplicates();
    double rewritten = 1;
    // These systems write only the sectors that change, and leave the rest of a block where it is.
    if (floor && model.cut().chunking() instanceof Chunking.AtHoles) {
      floor = replacedSectors != null;
      if (replacedSectors != null) {
        double share = Math.min(1, (double) replacedSectors / Math.max(1, sums.replacedBytes));
        // The less of a block was replaced, the less its ratio says of that part, so up to half is
        // taken off.
        rewritten = model.cut().codecs().isEmpty() ? share : share * (1 + share) / 2;
      } else {
        notes.add(
            NoteKind.SNAPSHOT_NOT_FLOOR,
            "On %s, a change counts for a whole block of %s, but small overwrites take far less there. For the least that a snapshot holds, make both scans with -b 4k too, and without --index-sample.",
            stored.target.name(),
            Sizes.asOption(model.cut().blockSize()));
      }
    }
    return change(stored.target.cut().blockSize(), stored, parts, rewritten, floor, sums);
  }

  private static Parts partsOf(Stored stored, ChangeSection sums, DataBlocks blocks) {
    Figure older = Objects.requireNonNull(stored.older.allocatedBytes());
    Figure newer = Objects.requireNonNull(stored.newer.allocatedBytes());
    ChangeEstimator sample = sums.sample;
    if (sample == null) {
      return Parts.exact(
          older.value(), newer.value(), Objects.requireNonNull(sums.both).allocatedBytes());
    }
    return new Parts(
        older,
        newer,
        atMost(atMost(sample.kept(blocks.older, blocks.newer), older), newer),
        atMost(sample.added(blocks.newer), newer),
        atMost(sample.removed(blocks.older), older));
  }

  /** Adds the envelopes, index and metadata that go with the chunks. */
  private static Parts inRepository(
      Repository repository, Stored stored, Parts data, long[] chunks) {
    Figure older = Repository.size(stored.older);
    Figure newer = Repository.size(stored.newer);
    long more =
        repository.overheadOfChange(
            stored.newer, (double) (chunks[BOTH] - chunks[OLD]) / Math.max(1, chunks[NEW]));
    Figure added = sum(data.added, Figure.exact(more));
    if (!added.estimated()) {
      return Parts.exact(older.value(), newer.value(), older.value() + added.value());
    }
    long fewer =
        repository.overheadOfChange(
            stored.older, (double) (chunks[BOTH] - chunks[NEW]) / Math.max(1, chunks[OLD]));
    long shared = newer.value() - data.newer.value() - more;
    return new Parts(
        older,
        newer,
        sum(data.kept, Figure.exact(shared)),
        added,
        sum(data.removed, Figure.exact(fewer)));
  }

  /** Of each block that was removed, {@code rewritten} is the share that is really stored twice. */
  private Change change(
      int blockSize,
      @Nullable Stored target,
      Parts whole,
      double rewritten,
      boolean floor,
      ChangeSection sums) {
    Parts parts = whole.rewriting(rewritten);
    // A volume gets its share of what packing loses, or of a repository's overhead.
    long[] stored = {
      parts.older.value(), parts.newer.value(), parts.older.value() + whole.added.value()
    };
    long[] costs = sums.totals;
    long[] byVolume = sums.byVolume;
    IntFunction<Change.Volume> volumeAt =
        volume -> {
          long[] sizes = new long[stored.length];
          Arrays.setAll(
              sizes,
              i ->
                  costs[i] == 0
                      ? 0
                      : Sizes.scale(
                          byVolume[3 * volume + i], stored[i], costs[i], RoundingMode.DOWN));
          Parts own = Parts.exact(sizes[OLD], sizes[NEW], sizes[BOTH]).rewriting(rewritten);
          return new VolumeChange(
              volumeNames.get(volume), sizes[OLD], sizes[NEW], sizes[OLD] + own.added.value());
        };
    return new Result(
        blockSize,
        target == null ? null : target.newer,
        parts.older,
        parts.newer,
        sum(parts.older, parts.added),
        parts.kept,
        parts.added,
        parts.removed,
        days == null ? null : times(parts.added, 1 / days),
        days == null ? null : times(parts.removed, 1 / days),
        keep == 0 ? null : sum(parts.older, times(parts.added, keep - 1.0)),
        target == null || target.target.model().deduplicates() ? null : parts.removed,
        floor,
        Lists.transform(ContiguousSet.closedOpen(0, volumeNames.size()).asList(), volumeAt::apply));
  }

  private static Figure sum(Figure one, Figure other) {
    return new Figure(
        LongMath.saturatedAdd(one.value(), other.value()),
        LongMath.saturatedAdd(one.low(), other.low()),
        LongMath.saturatedAdd(one.high(), other.high()),
        one.estimated() || other.estimated());
  }

  private static Figure times(Figure figure, double factor) {
    return new Figure(
        Math.round(figure.value() * factor),
        Math.round(figure.low() * factor),
        Math.round(figure.high() * factor),
        figure.estimated());
  }

  private static Figure atMost(Figure part, Figure whole) {
    long value = Math.min(part.value(), whole.value());
    return new Figure(
        value, Math.min(part.low(), value), Math.min(part.high(), whole.high()), true);
  }

  private record VolumeChange(String name, long oldBytes, long newBytes, long bothBytes)
      implements Change.Volume {}

  private record Result(
      int blockSize,
      @Nullable TargetResult target,
      Figure oldBytes,
      Figure newBytes,
      Figure bothBytes,
      Figure keptBytes,
      Figure addedBytes,
      Figure removedBytes,
      @Nullable Figure addedBytesPerDay,
      @Nullable Figure removedBytesPerDay,
      @Nullable Figure retainedBytes,
      @Nullable Figure snapshotBytes,
      boolean snapshotIsFloor,
      List<Change.Volume> volumes)
      implements Change {}
}
