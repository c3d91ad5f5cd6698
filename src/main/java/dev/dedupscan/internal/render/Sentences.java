package dev.dedupscan.internal.render;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** The sentences that the formats have in common. Users' text in them is not yet made safe. */
final class Sentences {
  static final String VOLUME_LEGEND =
      "Alone: stored with no other volume. Ratio: its data over that. Exclusive: freed by deleting"
          + " it. Share: its part of the total, by references.";

  private static final int NAMES_SHOWN = 5;

  private Sentences() {}

  /** A constant as the JSON contract spells it, such as {@code read-errors}. */
  static String keyword(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Why the figures are not the whole, exact truth; empty if they are. */
  static List<String> warnings(Report report) {
    InputSummary input = report.input();
    List<String> warnings = new ArrayList<>();
    if (report.status() == Report.Status.STOPPED) {
      String covered = Sizes.format(input.bytes());
      covered += report.method().spotCheck() ? " it listed, with a smaller sample." : " it read.";
      warnings.add("STOPPED: the scan did not finish. The figures cover only the " + covered);
    }
    if (report.status() == Report.Status.READ_ERRORS || input.errorCount() > 0) {
      String lost =
          input.errorCount() > 0 ? Numbers.count(input.errorCount(), "path") : "some input";
      warnings.add("PARTIAL: " + lost + " could not be read in full. The figures cover the rest.");
    }
    if (report.sampled()) {
      String legend =
          ". A figure marked ~ is an estimate, shown with its 99% interval (low..high).";
      warnings.add("ESTIMATE: " + sampling(report.method()) + legend);
    }
    return warnings;
  }

  private static String sampling(Method method) {
    List<String> samples = new ArrayList<>();
    if (method.spotCheck()) {
      samples.add("only a random sample of the input was read");
    }
    if (method.indexSample() > 1) {
      samples.add("1 distinct block in " + Numbers.count(method.indexSample()) + " was indexed");
    }
    if (method.compressSample() > 1) {
      samples.add(
          "1 distinct block in " + Numbers.count(method.compressSample()) + " was compressed");
    }
    return String.join(", and ", samples);
  }

  static String scanned(Report report) {
    InputSummary input = report.input();
    String scanned =
        "Scanned " + Sizes.format(input.bytes()) + " in " + Numbers.count(input.files(), "file");
    Answer answer = Answer.of(report);
    if (answer == null || answer.empty().high() == 0) {
      return scanned + ".";
    }
    return scanned + ", of which " + Cell.size(answer.empty()).inline() + " is empty space.";
  }

  static String trust(TargetResult target) {
    return switch (target.trust()) {
      case VERIFIED -> "Verified: this model was compared with the real system.";
      case FROM_SOURCE -> "From source: this model follows the system's source code.";
      case APPROXIMATE -> "Approximate: this model rests on published descriptions.";
    };
  }

  static String parameters(TargetResult target) {
    return pairs(target.parameters(), "=");
  }

  static String shared(VolumeBreakdown volumes) {
    return "Shared: " + Sizes.format(volumes.sharedBytes()) + ", which no single deletion frees.";
  }

  static String removal(VolumeBreakdown.Removal removal) {
    String freed = Sizes.format(removal.freedBytes());
    String left = Sizes.format(removal.remainingBytes());
    return "Deleting " + names(removal.volumes()) + " frees " + freed + " and leaves " + left + ".";
  }

  /** What was skipped, lost or decoded, then every note. */
  static List<String> notes(Report report) {
    InputSummary input = report.input();
    List<String> notes = new ArrayList<>();
    StringJoiner skips = new StringJoiner(", ", "Skipped: ", ".").setEmptyValue("");
    for (Map.Entry<String, Long> skip : input.skipped().entrySet()) {
      if (skip.getValue() > 0) {
        skips.add(skip.getKey() + " (" + Numbers.count(skip.getValue()) + ")");
      }
    }
    if (skips.length() > 0) {
      notes.add(skips.toString());
    }
    if (input.unreadableBytes() > 0) {
      notes.add(Sizes.format(input.unreadableBytes()) + " could not be read and is in no figure.");
    }
    if (input.images() > 0) {
      notes.add(
          "Decoded "
              + Numbers.count(input.images(), "disk image")
              + ": the figures are for the guest's view, not the container's bytes.");
    }
    if (input.sharedBaseBytes() > 0) {
      notes.add(
          "Linked clones already share "
              + Sizes.format(input.sharedBaseBytes())
              + " through base images, so that much of the saving is not new.");
    }
    notes.addAll(input.notes());
    notes.addAll(report.notes());
    return notes;
  }

  static String errors(InputSummary input) {
    return Numbers.count(input.errorCount(), "path") + " could not be read in full";
  }

  static String changed(InputSummary input) {
    return Numbers.count(input.changedCount(), "file") + " changed during the scan";
  }

  static String method(Report report) {
    Method method = report.method();
    String hash = method.spotCheck() ? "no" : method.hash();
    String sampling = report.sampled() ? sampling(method) : "no sampling";
    return "dedupscan " + method.version() + ", " + hash + " fingerprints; " + sampling + ".";
  }

  /** Where, when and on what one scan ran. */
  static String origin(Origin scan) {
    String origin = scan.label() + ", " + Numbers.time(scan.startedMillis());
    return scan.inputs().isEmpty() ? origin : origin + ": " + names(scan.inputs());
  }

  static String speed(Origin scan) {
    String speed = Sizes.format(scan.bytes()) + " in " + Numbers.duration(scan.elapsedMillis());
    if (scan.elapsedMillis() > 0) {
      speed += " (" + Sizes.format((long) (scan.bytes() * 1000.0 / scan.elapsedMillis())) + "/s)";
    }
    speed += ", " + Numbers.count(scan.threads(), "thread");
    speed += ", memory budget " + Sizes.format(scan.memoryBytes());
    return scan.spilledBytes() == 0
        ? speed
        : speed + ", " + Sizes.format(scan.spilledBytes()) + " spilled to disk";
  }

  static String codecVersions(Origin scan) {
    return pairs(scan.codecVersions(), ": ");
  }

  private static String pairs(Map<String, String> values, String joint) {
    return String.join(
        ", ",
        Lists.transform(
            List.copyOf(values.entrySet()), one -> one.getKey() + joint + one.getValue()));
  }

  /** The first few names. */
  static String names(List<String> names) {
    return names.size() <= NAMES_SHOWN
        ? String.join(", ", names)
        : String.join(", ", names.subList(0, NAMES_SHOWN)) + " and more";
  }
}
