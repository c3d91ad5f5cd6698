package dev.dedupscan.internal.figures.fold;

import dev.dedupscan.internal.core.block.Tally;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.ScanPlan;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.figures.targets.Target;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;

/**
 * A request matched to what a scan holds: all that is needed to start folding, on any thread or
 * host.
 *
 * @param sources one for each block size, then one for each target
 * @param removed the volumes of {@link Request#without}
 */
public record ReportPlan(
    ScanPlan plan, Request request, List<CutColumns> sources, VolumeGroups groups, BitSet removed)
    implements Serializable {
  /** How many volumes the report shows. */
  public int volumes() {
    return groups.count();
  }

  /** Matches a request to a plan that was made for it. */
  public static ReportPlan of(ScanPlan plan, Request request, List<String> volumeNames) {
    return of(plan, request, VolumeGroups.apart(volumeNames.size()), new BitSet(), new BitSet());
  }

  /** Matches a request to any scan, or says which scan options would answer it. */
  public static ReportPlan of(ScanSummary scan, Request request, EntrySource entries)
      throws IOException {
    return of(
        scan.plan(),
        request,
        request.without().isEmpty()
            ? VolumeGroups.of(scan)
            : VolumeGroups.apart(scan.volumeCount()),
        VolumeSelection.of(scan, request.without()),
        withoutShortBlocks(scan, request, entries));
  }

  /** Matches a request to two scans with one plan and no volumes, in the same way for both. */
  public static ReportPlan ofBoth(
      ScanSummary one,
      EntrySource entries,
      ScanSummary other,
      EntrySource otherEntries,
      Request request)
      throws IOException {
    BitSet withoutShortBlocks = withoutShortBlocks(one, request, entries);
    withoutShortBlocks.and(withoutShortBlocks(other, request, otherEntries));
    return of(one.plan(), request, VolumeGroups.apart(0), new BitSet(), withoutShortBlocks);
  }

  private static BitSet withoutShortBlocks(ScanSummary scan, Request request, EntrySource entries)
      throws IOException {
    BitSet cuts = new BitSet();
    for (int cut = 0; cut < scan.plan().cuts().size() && !request.targets().isEmpty(); cut++) {
      cuts.set(
          cut, BlockReader.tally(entries, scan.plan().blockStream(cut), Tally.SHORT_BLOCKS) == 0);
    }
    return cuts;
  }

  private static ReportPlan of(
      ScanPlan plan,
      Request request,
      VolumeGroups volumes,
      BitSet removed,
      BitSet withoutShortBlocks) {
    List<CutColumns> sources = new ArrayList<>();
    for (int blockSize : request.blockSizes()) {
      CutColumns source = CutColumns.find(request.cut(blockSize), plan, withoutShortBlocks);
      if (source == null) {
        throw new InvalidSettingException(
            "the scan does not hold blocks of %s with these codecs", Sizes.asOption(blockSize));
      }
      sources.add(source);
    }
    List<Target> forms = new ArrayList<>();
    for (Target target : request.targets()) {
      Target form = target.formFor(cut -> CutColumns.find(cut, plan, withoutShortBlocks) != null);
      if (form == null) {
        throw new InvalidSettingException(
            "target %s needs %s, which the scan does not hold; scan again with -t %s",
            target.name(), target.cut().describe(), PlainText.forShell(target.name()));
      }
      forms.add(form);
      sources.add(Objects.requireNonNull(CutColumns.find(form.cut(), plan, withoutShortBlocks)));
    }
    return new ReportPlan(plan, request.with(forms, request.without()), sources, volumes, removed);
  }
}
