package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Tail;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The rules that say how a system cuts files, and what compresses the blocks. */
final class CutRules {
  static final ParameterKey BLOCK_SIZE = new ParameterKey("block-size", "a size from 512 to 16m");
  static final ParameterKey CHUNKING =
      new ParameterKey(
          "chunking",
          "the least, mean and greatest size, rising from at least 64 to between 512 and 16m, such as 32k,64k,128k");
  static final ParameterKey CUT_IN_ZEROS = new ParameterKey("cut-in-zeros", "on or off");
  static final ParameterKey TAIL = new ParameterKey("tail", "pad or keep");
  static final ParameterKey COMPRESSION =
      new ParameterKey(
          "compression", "off, or a codec such as lz4, lz4hc:9, zstd:3 or deflate:6", "codec");
  static final ParameterKey SECTIONS = new ParameterKey("sections", "a count from 1 to 64");

  private static final int MAX_SECTIONS = 64;

  private CutRules() {}

  static Cut read(ParameterValues settings, UnaryOperator<String> codecParser) {
    if (settings.has(CHUNKING) && settings.layer(CHUNKING) == settings.layer(BLOCK_SIZE)) {
      throw settings.wrong(CHUNKING, "set block-size for fixed blocks or chunking, not both");
    }
    if (settings.layer(CHUNKING) <= settings.layer(BLOCK_SIZE)) {
      int blockSize = settings.size(BLOCK_SIZE, Cut.MIN_BLOCK_SIZE, Cut.MAX_BLOCK_SIZE);
      boolean padded = settings.orElse(TAIL, "pad").choice(TAIL, "pad", "keep").equals("pad");
      return new Cut(blockSize, padded ? Tail.PAD : Tail.KEEP, codecs(settings, codecParser));
    }
    long[] sizes = settings.read(CHUNKING, CutRules::parseChunking, ParameterValues::spell);
    boolean inZeros = settings.orElse(CUT_IN_ZEROS, "off").isOn(CUT_IN_ZEROS);
    Chunking chunking = new Chunking.ByContent((int) sizes[0], (int) sizes[1], inZeros);
    return new Cut((int) sizes[2], Tail.KEEP, codecs(settings, codecParser), chunking, false);
  }

  private static long @Nullable [] parseChunking(String text) {
    long[] sizes = ParameterValues.parseSizes(text.replace('-', ','));
    boolean valid =
        sizes.length == 3
            && LongStream.of(sizes).allMatch(size -> size <= Cut.MAX_BLOCK_SIZE)
            && sizes[2] >= Cut.MIN_BLOCK_SIZE
            && new Chunking.ByContent((int) sizes[0], (int) sizes[1], false).fits((int) sizes[2]);
    return valid ? sizes : null;
  }

  private static List<String> codecs(ParameterValues settings, UnaryOperator<String> parser) {
    String codec = settings.orElse(COMPRESSION, "lz4").read(COMPRESSION, parser, name -> name);
    int sections = settings.has(SECTIONS) ? settings.count(SECTIONS, 1, MAX_SECTIONS) : 1;
    return codec.equals("off") ? List.of() : List.of(Codecs.inSections(sections, codec));
  }

  /** The rule for a chunker that cuts after one byte in {@code odds}, from its least size on. */
  static String chunkingRule(int least, int odds, int greatest) {
    return "chunking="
        + least
        + ","
        + Chunking.ByContent.meanOf(least, 1.0 / odds, greatest)
        + ","
        + greatest;
  }

  static String parseCodec(String text) {
    Boolean on = ParameterValues.parseSwitch(text);
    return on == null ? Codecs.canonical(text) : on ? "lz4" : "off";
  }
}
