package dev.dedupscan.internal.render;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Method;
import dev.dedupscan.report.Origin;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.TargetResult;
import dev.dedupscan.report.VolumeBreakdown;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The report for programs. Keys may be added, but none may change without a new schema number. */
public final class JsonReport {
  static final String INTERVALS = "intervals";

  private static final int SCHEMA = 1;

  private JsonReport() {}

  public static String render(Report report) {
    String json =
        new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(tree(report));
    return ascii(json) + "\n";
  }

  /** Gson lets C1 controls, bidi overrides and lone surrogates through, and has no ASCII mode. */
  private static String ascii(String json) {
    StringBuilder ascii = new StringBuilder(json.length());
    for (int at = 0; at < json.length(); at++) {
      char c = json.charAt(at);
      if (c < 0x7f) {
        ascii.append(c);
      } else {
        ascii.append("\\u").append(HexFormat.of().toHexDigits(c));
      }
    }
    return ascii.toString();
  }

  static JsonObject tree(Report report) {
    JsonObject json = new JsonObject();
    json.addProperty("schema", SCHEMA);
    json.addProperty("status", Sentences.keyword(report.status()));
    json.addProperty("sampled", report.sampled());
    json.add("input", input(report.input()));
    JsonObject index = new JsonObject();
    index.addProperty(
        "spilledBytes", report.method().scans().stream().mapToLong(Origin::spilledBytes).sum());
    json.add("index", index);
    json.add("results", array(report.results(), JsonReport::result));
    json.add("targets", array(report.targets(), target -> target(target, report.input())));
    json.add("notes", strings(report.notes()));
    json.add("method", method(report.method()));
    return json;
  }

  private static JsonObject input(InputSummary input) {
    JsonObject json = new JsonObject();
    json.addProperty("files", input.files());
    json.addProperty("bytes", input.bytes());
    json.addProperty("unreadableBytes", input.unreadableBytes());
    json.addProperty("errorCount", input.errorCount());
    json.add("errors", array(input.errors(), JsonReport::problem));
    json.addProperty("changedCount", input.changedCount());
    json.add("changed", array(input.changed(), JsonReport::problem));
    json.add("skipped", object(input.skipped(), JsonPrimitive::new));
    json.addProperty("images", input.images());
    json.addProperty("sharedBaseBytes", input.sharedBaseBytes());
    json.add("notes", strings(input.notes()));
    return json;
  }

  private static JsonObject problem(InputSummary.Problem problem) {
    JsonObject json = new JsonObject();
    json.addProperty("path", problem.path());
    json.addProperty("message", problem.message());
    return json;
  }

  private static JsonObject result(BlockSizeResult result) {
    Figures figures = new Figures();
    figures.json.addProperty("blockSize", result.blockSize());
    figures.add("blocks", result.blocks());
    figures.add("zeroBlocks", result.zeroBlocks());
    figures.add("zeroBytes", result.zeroBytes());
    figures.add("dataBytes", result.dataBytes());
    figures.add("uniqueBlocks", result.uniqueBlocks());
    figures.add("uniqueBytes", result.uniqueBytes());
    figures.add("dedupRatio", Ratio.ofShrinking(result.dataBytes(), result.uniqueBytes()));
    JsonObject json = figures.withIntervals();
    if (result.repeats() != null) {
      json.add("repeats", object(result.repeats(), JsonPrimitive::new));
    }
    json.add("codecs", array(result.codecs(), codec -> codec(codec, result.dataBytes())));
    addVolumes(json, result.volumes());
    return json;
  }

  private static JsonObject codec(CodecResult codec, Figure data) {
    Figures figures = new Figures();
    figures.json.addProperty("codec", codec.codec());
    figures.add("compressedBytes", codec.compressedBytes());
    figures.add("uniqueCompressedBytes", codec.uniqueCompressedBytes());
    figures.add("compressionRatio", Ratio.ofShrinking(data, codec.compressedBytes()));
    figures.add("reductionRatio", Ratio.ofShrinking(data, codec.uniqueCompressedBytes()));
    JsonObject json = figures.withIntervals();
    if (codec.compressibility() != null) {
      json.add("compressibility", array(codec.compressibility(), JsonPrimitive::new));
    }
    return json;
  }

  private static JsonObject target(TargetResult target, InputSummary input) {
    Figures figures = new Figures();
    figures.json.addProperty("target", target.target());
    figures.json.add("parameters", object(target.parameters(), JsonPrimitive::new));
    figures.json.addProperty("trust", Sentences.keyword(target.trust()));
    Figure allocated = target.allocatedBytes();
    figures.add("allocatedBytes", allocated);
    figures.add("dataBytes", target.dataBytes());
    figures.add("reductionRatio", Ratio.of(target.dataBytes(), allocated));
    figures.add("ratioIncludingZeros", Ratio.of(Figure.exact(input.bytes()), allocated));
    for (TargetResult.Detail detail : target.details()) {
      figures.add(detail.key(), detail.figure());
    }
    JsonObject json = figures.withIntervals();
    json.add("assumptions", strings(target.assumptions()));
    if (!target.histogram().isEmpty()) {
      json.add("histogram", array(target.histogram(), JsonReport::histogramRow));
    }
    addVolumes(json, target.volumes());
    return json;
  }

  private static JsonObject histogramRow(TargetResult.HistogramRow row) {
    JsonObject json = new JsonObject();
    json.addProperty("references", row.references());
    json.add("allocated", usage(row.allocated()));
    json.add("referenced", usage(row.referenced()));
    return json;
  }

  private static JsonObject usage(TargetResult.Usage usage) {
    JsonObject json = new JsonObject();
    json.addProperty("blocks", usage.blocks());
    json.addProperty("logicalBytes", usage.logicalBytes());
    json.addProperty("physicalBytes", usage.physicalBytes());
    json.addProperty("diskBytes", usage.diskBytes());
    return json;
  }

  private static void addVolumes(JsonObject owner, @Nullable VolumeBreakdown breakdown) {
    if (breakdown == null) {
      return;
    }
    owner.add("volumes", array(breakdown.volumes(), JsonReport::volume));
    owner.addProperty("sharedBytes", breakdown.sharedBytes());
    VolumeBreakdown.Removal removal = breakdown.without();
    if (removal != null) {
      JsonObject without = new JsonObject();
      without.add("volumes", strings(removal.volumes()));
      without.addProperty("freedBytes", removal.freedBytes());
      without.addProperty("remainingBytes", removal.remainingBytes());
      owner.add("without", without);
    }
  }

  private static JsonObject volume(VolumeBreakdown.Volume volume) {
    JsonObject json = new JsonObject();
    json.addProperty("name", volume.name());
    json.addProperty("bytes", volume.bytes());
    json.addProperty("dataBytes", volume.dataBytes());
    json.addProperty("aloneBytes", volume.aloneBytes());
    json.addProperty("exclusiveBytes", volume.exclusiveBytes());
    json.addProperty("attributedBytes", volume.attributedBytes());
    return json;
  }

  private static JsonObject method(Method method) {
    JsonObject json = new JsonObject();
    json.addProperty("version", method.version());
    json.addProperty("hash", method.hash());
    json.addProperty("compressSample", method.compressSample());
    json.addProperty("indexSample", method.indexSample());
    json.addProperty("spotCheck", method.spotCheck());
    json.add("scans", array(method.scans(), JsonReport::scan));
    return json;
  }

  private static JsonObject scan(Origin scan) {
    JsonObject json = new JsonObject();
    json.addProperty("id", scan.id());
    json.addProperty("label", scan.label());
    json.add("inputs", strings(scan.inputs()));
    json.addProperty("bytes", scan.bytes());
    json.addProperty("started", Instant.ofEpochMilli(scan.startedMillis()).toString());
    json.addProperty("elapsedMillis", scan.elapsedMillis());
    json.addProperty("threads", scan.threads());
    json.addProperty("memoryBytes", scan.memoryBytes());
    json.addProperty("spilledBytes", scan.spilledBytes());
    json.add("codecVersions", object(scan.codecVersions(), JsonPrimitive::new));
    return json;
  }

  private static JsonArray strings(List<String> items) {
    return array(items, JsonPrimitive::new);
  }

  private static <T> JsonArray array(List<T> items, Function<T, JsonElement> convert) {
    JsonArray array = new JsonArray();
    items.forEach(item -> array.add(convert.apply(item)));
    return array;
  }

  private static <V> JsonObject object(Map<?, V> entries, Function<V, JsonElement> convert) {
    JsonObject object = new JsonObject();
    entries.forEach((key, value) -> object.add(key.toString(), convert.apply(value)));
    return object;
  }

  /**
   * An object that leaves out what was not computed and gathers the bounds of what is estimated.
   */
  private static final class Figures {
    final JsonObject json = new JsonObject();
    private final JsonObject intervals = new JsonObject();

    void add(String key, @Nullable Figure figure) {
      if (figure != null) {
        add(key, figure.value(), figure.estimated(), List.of(figure.low(), figure.high()));
      }
    }

    void add(String key, @Nullable Ratio ratio) {
      if (ratio != null) {
        add(key, ratio.value(), ratio.estimated(), List.of(ratio.low(), ratio.high()));
      }
    }

    private void add(String key, Number value, boolean estimated, List<Number> bounds) {
      json.addProperty(key, value);
      if (estimated) {
        intervals.add(key, array(bounds, JsonPrimitive::new));
      }
    }

    JsonObject withIntervals() {
      if (!intervals.isEmpty()) {
        json.add(INTERVALS, intervals);
      }
      return json;
    }
  }
}
