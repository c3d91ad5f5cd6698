package dev.dedupscan.internal.fold;

import dev.dedupscan.internal.analysis.Request;
import dev.dedupscan.internal.analysis.VolumeFold;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.targets.BlockCost;
import dev.dedupscan.internal.targets.Target;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request matched to what a scan holds: all that is needed to start folding, on any thread or
 * host.
 *
 * @param bindings one for each block size, then one for each target
 * @param removed the volumes of {@link Request#without}
 */
public record ReportPlan(
    ScanPlan plan, Request request, List<CutColumns> bindings, int volumes, BitSet removed)
    implements Serializable {
  /** Matches a request to a plan that was made for it. */
  public static ReportPlan of(ScanPlan plan, Request request, List<String> volumeNames) {
    return of(plan, request, volumeNames, new BitSet());
  }

  /** Matches a request to any scan, or says which scan options would answer it. */
  public static ReportPlan of(
      ScanPlan plan, Request request, List<String> volumeNames, BitSet withoutShortBlocks) {
    List<CutColumns> bindings = new ArrayList<>();
    for (int blockSize : request.asked().blockSizes()) {
      CutColumns binding =
          CutColumns.find(request.asked().cut(blockSize), plan, withoutShortBlocks);
      if (binding == null) {
        throw new InvalidSettingException(
            "the scan does not hold blocks of %s with these codecs", Sizes.asOption(blockSize));
      }
      bindings.add(binding);
    }
    for (Target target : request.targets()) {
      CutColumns binding = CutColumns.find(target.cut(), plan, withoutShortBlocks);
      if (binding == null) {
        throw new InvalidSettingException(
            "target %s needs %s, which the scan does not hold; scan again with -t %s",
            target.name(), target.cut().describe(), target.name());
      }
      bindings.add(binding);
    }
    return new ReportPlan(
        plan, request, bindings, volumeNames.size(), removed(plan, request, volumeNames));
  }

  private static BitSet removed(ScanPlan plan, Request request, List<String> names) {
    BitSet removed = new BitSet();
    Map<String, Integer> numbers = new HashMap<>();
    for (int i = 0; i < names.size() && !request.without().isEmpty(); i++) {
      numbers.put(names.get(i), i);
    }
    for (String typed : request.without()) {
      if (!plan.volumes()) {
        throw new InvalidSettingException("--without needs a scan that was made with --volumes");
      }
      // Shell completion adds a slash to a directory's name.
      Integer volume =
          numbers.getOrDefault(typed, numbers.get(typed.strip().replaceFirst("/+$", "")));
      if (volume == null) {
        throw new InvalidSettingException(
            "the scan has no volume '%s'; its volumes include %s",
            typed, String.join(", ", names.subList(0, Math.min(5, names.size()))));
      }
      removed.set(volume);
    }
    return removed;
  }

  public @Nullable VolumeFold newVolumeFold(BlockCost cost) {
    return plan.volumes() ? new VolumeFold(volumes, removed, cost) : null;
  }
}
