package dev.dedupscan.internal.cli;

import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.generate.Compressibility;
import dev.dedupscan.internal.generate.DataProfile;
import dev.dedupscan.internal.generate.DataShape;
import dev.dedupscan.internal.generate.Ratios;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how much data is generated, and what it is like. */
final class ShapeOptions {
  @Option(
      names = {"-s", "--size"},
      paramLabel = "SIZE",
      description = "How much to write in all. Default with --like: as much as was scanned.")
  @Nullable String size;

  @Option(
      names = {"-b", "--block-size"},
      paramLabel = "SIZE",
      description = "The unit of dedup and compression. Default: 4k.")
  @Nullable String blockSize;

  @Option(names = "--dedup", paramLabel = "RATIO", description = "The dedup ratio. Default: 1.")
  @Nullable String dedup;

  @Option(
      names = "--compress",
      paramLabel = "RATIO",
      description = "The compression ratio. Default: 1.")
  @Nullable String compress;

  @Option(
      names = {"-c", "--codec"},
      paramLabel = "CODEC",
      description = "The codec that is to reach it, as in 'scan'. Default: lz4.")
  @Nullable String codec;

  @Option(
      names = "--zeros",
      paramLabel = "SHARE",
      description = "The share of zero blocks, such as 25%%. Default: none.")
  @Nullable String zeros;

  @Option(
      names = "--like",
      paramLabel = "FILE",
      description = "Take the defaults from a JSON report or a CompScan hashes CSV.")
  @Nullable Path like;

  DataProfile read() throws IOException {
    Integer block =
        blockSize == null
            ? null
            : Values.read(
                "--block-size", blockSize, typed -> Cut.checkBlockSize(Sizes.parse(typed)), 0);
    Values.apply("--codec", codec, Codecs::parse);
    DataProfile base =
        like == null
            ? new DataProfile(DataShape.plain(), 0, null)
            : DataProfile.read(like, block, compress == null ? codec : null);
    DataShape usual = base.shape();
    DataShape shape =
        new DataShape(
            block == null ? usual.blockSize() : block,
            Values.read(
                "--dedup",
                dedup,
                typed -> usual.repeats().withRatio(Ratios.ratio(typed)),
                usual.repeats()),
            codec == null ? usual.codec() : codec.strip(),
            Values.read(
                "--compress",
                compress,
                typed -> Compressibility.even(Ratios.ratio(typed)),
                usual.compressibility()),
            Values.read("--zeros", zeros, Ratios::share, usual.zeros()));
    long bytes = Values.read("--size", size, Sizes::parse, base.size());
    if (bytes <= 0) {
      throw new InvalidSettingException("there is nothing to write; give a size, as in --size 10g");
    }
    return new DataProfile(shape, bytes, base.caveat());
  }
}
