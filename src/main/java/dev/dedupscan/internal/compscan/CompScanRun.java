package dev.dedupscan.internal.compscan;

import dev.dedupscan.internal.analysis.Request;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Digest;
import dev.dedupscan.internal.block.Tail;
import dev.dedupscan.internal.content.ReadOptions;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.model.Sampling;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.walk.VolumeMode;
import dev.dedupscan.internal.walk.WalkOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * What one run in CompScan's form counts.
 *
 * @param listsHashes whether fingerprints will be shown
 */
public record CompScanRun(
    Path input,
    List<Integer> blockSizes,
    int superblockSize,
    Format format,
    Mode mode,
    boolean listsHashes) {

  public CompScanRun {
    blockSizes = List.copyOf(new LinkedHashSet<>(blockSizes));
    if (superblockSize < Collections.max(blockSizes)) {
      throw new InvalidSettingException(
          "the superblock is smaller than a block; give one of at least %s",
          Sizes.asOption(Collections.max(blockSizes)));
    }
  }

  /**
   * What the run may use.
   *
   * @param bytesPerSecond 0 for no limit
   * @param ownFiles files that are written meanwhile, and so are not read
   */
  public record Resources(
      long memory,
      int threads,
      long bytesPerSecond,
      List<Path> spillDirectories,
      List<Path> ownFiles) {}

  /** Stream {@code i} holds the blocks of size {@code i}. */
  ScanPlan plan() {
    List<Cut> cuts = new ArrayList<>();
    for (int blockSize : blockSizes) {
      cuts.add(new Cut(blockSize, Tail.PAD, List.of()));
    }
    cuts.add(new Cut(superblockSize, Tail.PAD, List.of(format.codec())));
    // Every byte is hashed at least twice, so SHA-1 is used only where it can be seen.
    Digest digest = listsHashes ? Digest.SHA1 : Digest.XXH3;
    return new ScanPlan(Cut.share(cuts), digest, Sampling.EXACT, mode.perFile());
  }

  int superblockStream() {
    int shared = blockSizes.indexOf(superblockSize);
    return shared < 0 ? blockSizes.size() : shared;
  }

  /** The engine's settings. {@code onFile} hears of each file whose name the mode admits. */
  public ScanConfig config(Resources resources, Consumer<Path> onFile) {
    ScanPlan plan = plan();
    Predicate<Path> filter =
        file -> {
          boolean admitted = mode.admitsName(file);
          if (admitted) {
            onFile.accept(file);
          }
          return admitted;
        };
    WalkOptions walk =
        new WalkOptions(
            List.of(input),
            List.of(),
            List.of(),
            false,
            mode.minSize(),
            false,
            mode.perFile() ? VolumeMode.FILES : VolumeMode.NONE,
            filter,
            resources.ownFiles());
    return new ScanConfig(
        Request.of(blockSizes, List.of(format.codec()), List.of()),
        plan,
        new ScanConfig.Inputs(
            walk, new ReadOptions(false, resources.bytesPerSecond(), false), false, false),
        Budget.divide(plan, resources.memory(), resources.threads(), Budget.DEFAULT_READERS)
            .pacedTo(plan, resources.bytesPerSecond()),
        resources.spillDirectories(),
        ScanConfig.Schedule.UNBROKEN,
        "compscan",
        FileOpener.REAL);
  }
}
