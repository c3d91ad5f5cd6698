package dev.dedupscan.internal.spark;

import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.analysis.Request;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Digest;
import dev.dedupscan.internal.cli.FigureOptions;
import dev.dedupscan.internal.cli.Values;
import dev.dedupscan.internal.model.Precision;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.targets.Targets;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.walk.VolumeMode;

/** What the figure options ask for. */
record Figures(Request request, ScanPlan plan, VolumeMode volumes) {
  static Figures of(FigureOptions options) {
    if (options.spotCheck) {
      throw new InvalidSettingException(
          "--spot-check does not apply on Spark; it reads little, so run it on one host");
    }
    // For its refusals, which name the option at fault.
    options.applyTo(ScanSettings.builder());

    Request request =
        Request.of(
            options.blockSizes.stream().map(size -> Cut.checkBlockSize(Sizes.parse(size))).toList(),
            options.codecs,
            options.targets.stream().map(Targets::parse).toList());
    VolumeMode volumes =
        options.volumes == null
            ? VolumeMode.NONE
            : Values.choice(options.volumes, VolumeMode.values());
    Precision precision =
        new Precision(
            options.fast,
            options.hash == null ? null : Digest.parse(options.hash),
            options.compressSample == null ? 0 : Values.oneIn(options.compressSample),
            options.indexSample == null ? 1 : Values.oneIn(options.indexSample));
    return new Figures(
        request, precision.plan(request.cuts(), volumes != VolumeMode.NONE), volumes);
  }
}
