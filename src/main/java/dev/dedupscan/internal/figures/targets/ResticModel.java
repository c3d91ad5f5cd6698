package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.util.Sizes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** restic with a repository of version 2. */
final class ResticModel extends RuleModel {
  private static final ParameterKey COMPRESSION =
      new ParameterKey("compression", "auto, off, fastest, better or max");
  static final List<ParameterKey> KEYS = List.of(COMPRESSION);
  private static final String RULES =
      CutRules.chunkingRule(512 * Sizes.KIB, Sizes.MIB, 8 * Sizes.MIB)
          + ", cut-in-zeros=on, zeros=stored, envelope=73, index-entry=48, reference=45,"
          + " file-metadata=42, metadata-group=20, fixed-size=1k, compression=";

  /**
   * restic's zstd is written in Go. Its output is so many thousandths of that of the nearest codec
   * here.
   */
  private record Level(String codec, int perMille) {}

  private static final Map<String, Level> LEVELS =
      Map.of(
          "off", new Level("off", 1000),
          "fastest", new Level("zstd:1", 1000),
          "auto", new Level("zstd:2", 985),
          "better", new Level("zstd:6", 1000),
          "max", new Level("zstd:9", 1011));

  private final int perMille;

  ResticModel(ParameterValues settings) {
    this(
        Objects.requireNonNull(
            LEVELS.get(settings.read(COMPRESSION, ResticModel::parseMode, mode -> mode))));
  }

  private ResticModel(Level level) {
    super(rules(RULES + level.codec));
    perMille = level.perMille;
  }

  private static @Nullable String parseMode(String text) {
    Boolean on = ParameterValues.parseSwitch(text);
    return on != null ? (on ? "auto" : "off") : LEVELS.containsKey(text) ? text : null;
  }

  @Override
  long compressedSize(Block block) {
    // Both encoders leave what they cannot compress as it is.
    return block.sizes[0] >= block.length
        ? block.sizes[0]
        : (long) block.sizes[0] * perMille / 1000;
  }

  @Override
  public void addNotes(String target, ScanFacts scan, Notes notes) {
    BorgModel.noteRandomChunker(target, notes);
  }
}
