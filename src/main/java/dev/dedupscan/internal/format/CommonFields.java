package dev.dedupscan.internal.format;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.dedupscan.internal.util.Json.object;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.block.Tail;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.findings.NoteKind;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import java.util.Map;

/** The objects that saved scans and checkpoints both hold. */
public final class CommonFields {
  private CommonFields() {}

  public static String tailName(Tail tail) {
    return switch (tail) {
      case KEEP -> "KEEP";
      case PAD -> "PAD";
      case ZFS -> "ZFS";
      case BTRFS -> "BTRFS";
    };
  }

  static Object writeOrigin(Origin origin) {
    return object(
        "id", origin.id(),
        "label", origin.label(),
        "inputs", origin.inputs(),
        "bytes", origin.bytes(),
        "startedMillis", origin.startedMillis(),
        "elapsedMillis", origin.elapsedMillis(),
        "threads", origin.threads(),
        "memoryBytes", origin.memoryBytes(),
        "spilledBytes", origin.spilledBytes(),
        "codecVersions", origin.codecVersions());
  }

  static Origin readOrigin(JsonFields json) {
    return new Origin(
        json.text("id"),
        json.text("label"),
        json.texts("inputs"),
        json.count("bytes"),
        json.number("startedMillis"),
        json.count("elapsedMillis"),
        (int) json.below("threads", Integer.MAX_VALUE),
        json.count("memoryBytes"),
        json.count("spilledBytes"),
        json.map("codecVersions", JsonFields::text));
  }

  static Object writeFindings(Findings findings) {
    InputSummary input = findings.summary();
    Map<String, Object> json = object("files", input.files(), "bytes", input.bytes());
    json.put("unreadableBytes", input.unreadableBytes());
    json.put("errorCount", input.errorCount());
    json.put("errors", Lists.transform(input.errors(), CommonFields::writeProblem));
    json.put("changedCount", input.changedCount());
    json.put("changed", Lists.transform(input.changed(), CommonFields::writeProblem));
    json.put("skipped", input.skipped());
    json.put("images", input.images());
    json.put("sharedBaseBytes", input.sharedBaseBytes());
    json.put("notes", input.notes());
    json.put("noteKinds", findings.notes().values().stream().map(kind -> kind.code).toList());
    return json;
  }

  static Findings readFindings(JsonFields json) {
    InputSummary input =
        new InputSummary(
            json.count("files"),
            json.count("bytes"),
            json.count("unreadableBytes"),
            json.count("errorCount"),
            json.objects("errors", CommonFields::readProblem),
            json.count("changedCount"),
            json.objects("changed", CommonFields::readProblem),
            json.map("skipped", JsonFields::count),
            json.count("images"),
            json.count("sharedBaseBytes"),
            json.texts("notes"));
    checkArgument(input.errorCount() >= input.errors().size());
    checkArgument(input.changedCount() >= input.changed().size());
    return Findings.of(input, Lists.transform(json.texts("noteKinds"), NoteKind::ofCode));
  }

  private static Object writeProblem(InputSummary.Problem problem) {
    return object("path", problem.path(), "message", problem.message());
  }

  private static InputSummary.Problem readProblem(JsonFields json) {
    return new InputSummary.Problem(json.text("path"), json.text("message"));
  }
}
