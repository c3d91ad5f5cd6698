package dev.dedupscan.internal.figures.analysis;

import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.figures.fold.ReportPlan;
import dev.dedupscan.internal.figures.targets.Target;
import dev.dedupscan.report.CodecSpeed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the measured speed of each codec that a report shows. */
final class CodecSpeeds {
  private CodecSpeeds() {}

  private record Speed(@Nullable String target, int blockSize, String codec, long bytesPerSecond)
      implements CodecSpeed {}

  static List<CodecSpeed> of(ReportPlan report, Findings findings) {
    Request request = report.request();
    List<CodecSpeed> speeds = new ArrayList<>();
    for (int blockSize : request.blockSizes()) {
      for (Request.NamedCodec codec : request.codecs()) {
        speed(findings, blockSize, codec.canonical())
            .ifPresent(rate -> speeds.add(new Speed(null, blockSize, codec.typed(), rate)));
      }
    }
    for (Target target : report.targets()) {
      Cut cut = target.cut();
      if (!cut.codecs().isEmpty()) {
        Map<String, String> parameters = target.parameters();
        String name =
            parameters.getOrDefault("compression", parameters.getOrDefault("compress-force", ""));
        speed(findings, cut.blockSize(), cut.codecs().get(0))
            .ifPresent(rate -> speeds.add(new Speed(target.name(), cut.blockSize(), name, rate)));
      }
    }
    return speeds;
  }

  private static Optional<Long> speed(Findings findings, int blockSize, String codec) {
    return findings.codecTimes().stream()
        .filter(
            time ->
                time.blockSize() == blockSize
                    && time.codec().equals(codec)
                    && time.nanos() > 0
                    && !codec.equals("none"))
        .map(time -> Math.round(1e9 * time.bytes() / time.nanos()))
        .findAny();
  }
}
