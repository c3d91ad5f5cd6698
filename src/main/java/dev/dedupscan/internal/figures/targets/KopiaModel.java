package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.util.Sizes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/** Kopia, with its default encryption. */
final class KopiaModel extends RuleModel {
  private static final ParameterKey SPLITTER =
      new ParameterKey(
          "splitter",
          "DYNAMIC-SIZE-BUZHASH or FIXED-SIZE, with a size of 128K, 256K, 512K, 1M, 2M, 4M or 8M",
          "object-splitter");
  private static final ParameterKey COMPRESSION =
      new ParameterKey(
          "compression",
          "none, zstd, zstd-fastest, zstd-better-compression or zstd-best-compression");
  static final List<ParameterKey> KEYS = List.of(SPLITTER, COMPRESSION);

  private static final Pattern SPLITTERS =
      Pattern.compile(
          "dynamic-((?:128|256|512)k|[1248]m)-buzhash|fixed-((?:128|256|512)k|[1248]m)");

  /** The levels that come nearest to those of its zstd, which is written in Go. */
  private static final Map<String, String> CODECS =
      Map.of(
          "none",
          "off",
          "off",
          "off",
          "zstd",
          "zstd:3",
          "zstd-fastest",
          "zstd:1",
          "zstd-better-compression",
          "zstd:6",
          "zstd-best-compression",
          "zstd:9");

  KopiaModel(ParameterValues settings) {
    super(rules(rulesFor(settings)));
  }

  /** Its fixed blocks are for files too. */
  @Override
  public void addNotes(String target, ScanFacts scan, Notes notes) {}

  private static String rulesFor(ParameterValues settings) {
    String splitter =
        settings.read(
            SPLITTER,
            text -> SPLITTERS.matcher(text).matches() ? text : null,
            text -> text.toUpperCase(Locale.ROOT));
    String codec =
        settings.read(
            COMPRESSION,
            text -> CODECS.containsKey(text) ? text : null,
            text -> text.replace("off", "none"));
    int size = (int) Sizes.parse(splitter.split("-", -1)[1]);
    String cut =
        splitter.startsWith("fixed")
            ? "tail=keep, block-size=" + size
            : CutRules.chunkingRule(size / 2, size, 2 * size) + ", cut-in-zeros=on";
    // The index is kept twice: by itself, and at the end of each pack.
    return cut
        + ", compression="
        + CODECS.get(codec)
        + ", header=4, zeros=stored, envelope=28, index-entry=68, reference=25, file-metadata=25, metadata-group=20, fixed-size=20k";
  }
}
