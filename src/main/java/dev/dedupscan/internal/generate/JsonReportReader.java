package dev.dedupscan.internal.generate;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.base.Throwables;
import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Takes a shape from a JSON report. Keys that it does not need are skipped, not kept. */
final class JsonReportReader {
  private static final int SCHEMA = 1;

  private JsonReportReader() {}

  record Document(int schema, @Nullable String status, @Nullable List<@Nullable Result> results) {}

  record Result(
      int blockSize,
      @Nullable Long zeroBytes,
      @Nullable Long dataBytes,
      @Nullable Long uniqueBytes,
      @Nullable Map<Long, @Nullable Long> repeats,
      @Nullable List<@Nullable Sized> codecs) {}

  record Sized(
      @Nullable String codec,
      @Nullable Long compressedBytes,
      @Nullable Long uniqueCompressedBytes,
      @Nullable List<@Nullable Long> compressibility) {}

  static DataProfile read(Reader text, @Nullable Integer blockSize, @Nullable String codec) {
    Document report;
    try {
      report = new Gson().fromJson(text, Document.class);
    } catch (JsonParseException e) {
      String reason = Failures.reason(Throwables.getRootCause(e)).lines().findFirst().orElse("");
      throw new InvalidSettingException(
          e, "it is not a whole JSON report (%s); write it again with 'scan -f json'", reason);
    }
    require(
        report.schema == SCHEMA,
        "it is not a report of schema %s; write one with 'scan -f json'",
        SCHEMA);
    Result result = pickResult(report, blockSize);
    long zeros = count("zeroBytes", result.zeroBytes);
    long data = count("dataBytes", result.dataBytes);
    long unique = Math.max(1, Math.min(data, count("uniqueBytes", result.uniqueBytes)));
    Sized sized = pickCodec(result, codec);
    DataProfile.Shape shape =
        new DataProfile.Shape(
            Cut.checkBlockSize(result.blockSize),
            repeats(result, Math.max(1, (double) data / unique)),
            String.valueOf(sized.codec),
            data == 0 ? Compressibility.even(1) : compressibility(sized, data, unique),
            zeros / Math.max(1, (double) zeros + data));
    boolean partial = report.status != null && !report.status.equals("complete");
    return new DataProfile(
        shape, zeros + data, partial ? "The report covers only part of its input." : null);
  }

  private static Result pickResult(Document report, @Nullable Integer blockSize) {
    List<String> offered = new ArrayList<>();
    for (Result result : report.results == null ? List.<Result>of() : report.results) {
      if (result != null) {
        if (blockSize == null || blockSize == result.blockSize) {
          return result;
        }
        offered.add(Sizes.asOption(result.blockSize));
      }
    }
    throw missing("--block-size", offered);
  }

  private static Sized pickCodec(Result result, @Nullable String codec) {
    List<String> offered = new ArrayList<>();
    for (Sized sized : result.codecs == null ? List.<Sized>of() : result.codecs) {
      if (sized != null && sized.codec != null) {
        if (codec == null || Codecs.canonical(codec).equals(Codecs.canonical(sized.codec))) {
          return sized;
        }
        offered.add(sized.codec);
      }
    }
    throw missing("--codec", offered);
  }

  private static InvalidSettingException missing(String option, List<String> offered) {
    return new InvalidSettingException(
        offered.isEmpty()
            ? "it has no figures by " + option + "; scan again with that option"
            : "it has figures only for " + option + " " + String.join(" or ", offered));
  }

  /** Short blocks make the ratio of counts differ from that of bytes, which is the one to match. */
  private static Repeats repeats(Result result, double ratio) {
    NavigableMap<Long, Double> weights = new TreeMap<>();
    if (result.repeats != null) {
      result.repeats.forEach(
          (references, blocks) -> {
            if (count("repeats", references) > 0 && count("repeats", blocks) > 0) {
              weights.put(references, (double) count("repeats", blocks));
            }
          });
    }
    return weights.isEmpty() ? Repeats.even(ratio) : new Repeats(weights).withRatio(ratio);
  }

  private static Compressibility compressibility(Sized sized, long data, long unique) {
    List<Long> tenths = new ArrayList<>();
    if (sized.compressibility != null) {
      sized.compressibility.forEach(blocks -> tenths.add(count("compressibility", blocks)));
    }
    double compressed = Math.max(1, count("compressedBytes", sized.compressedBytes));
    double both = count("uniqueCompressedBytes", sized.uniqueCompressedBytes);
    return new Compressibility(Math.min(1, compressed / data), Math.min(1, both / unique), tenths);
  }

  private static long count(String key, @Nullable Long value) {
    if (value == null || value < 0) {
      throw new InvalidSettingException(
          "it has no count for \"%s\"; use the report of a scan that measures it", key);
    }
    return value;
  }
}
