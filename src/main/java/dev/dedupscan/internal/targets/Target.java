package dev.dedupscan.internal.targets;

import dev.dedupscan.report.Figure;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.VolumeBreakdown;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A storage system to predict: a model, and what a report says about it.
 *
 * @param name the target as the user typed it
 * @param parameters every parameter, with defaults filled in
 */
public record Target(
    String name,
    Map<String, String> parameters,
    TargetResult.Trust trust,
    List<String> assumptions,
    StorageModel model)
    implements Serializable {
  public TargetResult result(
      @Nullable Figure allocated,
      Figure data,
      List<TargetResult.Detail> details,
      List<TargetResult.HistogramRow> histogram,
      @Nullable VolumeBreakdown volumes) {
    return new TargetResult(
        name, parameters, trust, assumptions, allocated, data, details, histogram, volumes);
  }
}
