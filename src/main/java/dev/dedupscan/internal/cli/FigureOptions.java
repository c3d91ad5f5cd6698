package dev.dedupscan.internal.cli;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.figures.targets.Targets;
import dev.dedupscan.internal.source.walk.VolumeMode;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which figures a scan computes. */
public final class FigureOptions {
  @Option(
      names = {"-b", "--block-size"},
      split = Values.LIST,
      splitSynopsisLabel = ",",
      paramLabel = "SIZE",
      description = "Block sizes, from 512 to 16m. Default: 4k.")
  List<String> blockSizes = new ArrayList<>();

  @Option(
      names = {"-c", "--codec"},
      split = Values.LIST,
      splitSynopsisLabel = ",",
      paramLabel = "CODEC",
      description = "lz4, lz4hc[:9], zstd[:3], deflate[:6], lzw or none. Default: lz4.")
  List<String> codecs = new ArrayList<>();

  @Option(
      names = {"-t", "--target"},
      paramLabel = "NAME[:key=value,...]",
      description =
          "A storage system to predict, from 'dedupscan targets', or a definition file. Repeatable. Values like 16k/128k try each. Replaces the two defaults above.")
  List<String> targets = new ArrayList<>();

  @Option(
      names = "--volumes",
      paramLabel = "WHICH",
      description =
          "Add figures for each volume. WHICH is arguments (each PATH), children (each entry in a PATH), depth=N (each entry N levels down), files, types (by extension) or age (by last change).")
  @Nullable String volumes;

  @Option(
      names = "--fast",
      description = "Estimate compression from a sample, and hash with XXH3. Dedup stays exact.")
  boolean fast;

  @Option(
      names = "--hash",
      paramLabel = "HASH",
      description = "sha1, sha256 or xxh3. Default: sha1.")
  @Nullable String hash;

  @Option(
      names = "--compress-sample",
      paramLabel = "N",
      description = "Compress only one distinct block in N.")
  @Nullable String compressSample;

  @Option(
      names = "--index-sample",
      paramLabel = "N",
      description = "Index only one distinct block in N, to save memory and spill.")
  @Nullable String indexSample;

  @Option(
      names = "--spot-check",
      description =
          "Read only a random sample. Estimates empty space and compression, but not dedup.")
  boolean spotCheck;

  /** Refuses {@code --save} for a spot check, before anything is read. */
  public void checkSavable() {
    require(!spotCheck, "a spot check has no index to save; drop --save or --spot-check");
  }

  /** In {@code -b 4k 8k}, the second value is taken for a path, which then is missing. */
  void checkNotAStrayValue(Path path) {

    String word = path.toString();
    String name = word.split(":", 2)[0].toLowerCase(Locale.ROOT);
    String remedy;
    if (!blockSizes.isEmpty() && name.matches("\\d[\\d.]*[kmib]*,?")) {
      remedy = "join block sizes with commas, as in -b 4k,8k";
    } else if (!codecs.isEmpty() && name.matches("(lz4|lz4hc|zstd|deflate|lzw|none),?")) {
      remedy = "join codecs with commas, as in -c lz4,zstd";
    } else if (!targets.isEmpty()
        && Targets.builtIn().stream().anyMatch(target -> target.name().equals(name))) {
      remedy = "give each target a -t of its own, as in -t zfs -t vdo";
    } else if (!targets.isEmpty() && name.matches("[\\w-]+=[^/]*")) {
      remedy = "write a target without spaces, as in -t zfs:dedup=on,ashift=12";
    } else {
      return;
    }
    // Asked last, since a path on a hung mount would not answer.
    require(
        Files.exists(path, LinkOption.NOFOLLOW_LINKS),
        "there is no path '%s' to scan; %s",
        word,
        remedy);
  }

  private static void applyVolumes(String typed, ScanOptions settings) {
    String word = typed.strip().toLowerCase(Locale.ROOT);
    if (word.startsWith("depth")) {
      String depth = word.replaceFirst("^depth\\s*[=:]?", "");
      require(!depth.isEmpty(), "depth needs a number of levels, as in depth=2");
      settings.volumesAtDepth(Values.count(depth));
      return;
    }
    settings.volumes(
        switch (word) {
          case "none" -> VolumeMode.NONE;
          case "arguments" -> VolumeMode.ARGUMENTS;
          case "children" -> VolumeMode.CHILDREN;
          case "files" -> VolumeMode.FILES;
          case "types", "type" -> VolumeMode.TYPES;
          case "age", "ages" -> VolumeMode.AGE;
          default ->
              throw new InvalidSettingException(
                  "'%s' is not one of none, arguments, children, files, depth=N, types, age",
                  typed);
        });
  }

  public void applyTo(ScanOptions settings) {
    for (String size : blockSizes) {
      Values.apply("--block-size", size, typed -> settings.addBlockSize(Sizes.parse(typed)));
    }
    codecs.forEach(settings::addCodec);
    targets.forEach(settings::addTarget);
    settings.fast = fast;
    settings.spotCheck = spotCheck;
    Values.apply("--volumes", volumes, typed -> applyVolumes(typed, settings));
    Values.apply("--hash", hash, settings::hash);
    Values.apply(
        "--compress-sample", compressSample, typed -> settings.compressSample(Values.oneIn(typed)));
    Values.apply("--index-sample", indexSample, typed -> settings.indexSample(Values.oneIn(typed)));
  }
}
