package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.util.Sizes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** restic with a repository of version 2. */
final class ResticModel extends RuleModel {
  private static final ParameterKey COMPRESSION =
      new ParameterKey("compression", "auto, off or max");
  static final List<ParameterKey> KEYS = List.of(COMPRESSION);

  private static final String RULES =
      CutRules.chunkingRule(512 * Sizes.KIB, Sizes.MIB, 8 * Sizes.MIB)
          + ", cut-in-zeros=on, zeros=stored, envelope=73, index-entry=48, reference=45,"
          + " file-metadata=42, metadata-group=20, fixed-size=1k, compression=";

  /**
   * restic's zstd is written in Go. Its output is so many thousandths of the nearest level's here.
   */
  private final int perMille;

  ResticModel(ParameterValues settings) {
    this(settings.read(COMPRESSION, ResticModel::parseMode, mode -> mode));
  }

  private ResticModel(String mode) {
    super(rules(RULES + (mode.equals("auto") ? "zstd:2" : mode.equals("max") ? "zstd:9" : "off")));
    perMille = mode.equals("auto") ? 985 : 1011;
  }

  private static @Nullable String parseMode(String text) {
    Boolean on = ParameterValues.parseSwitch(text);
    return on != null ? (on ? "auto" : "off") : text.matches("auto|max") ? text : null;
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
