package dev.dedupscan.internal.compscan;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Tail;
import dev.dedupscan.internal.settings.ScanOptions;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.walk.VolumeMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Consumer;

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

  int superblockCut() {
    int shared = blockSizes.indexOf(superblockSize);
    return shared < 0 ? blockSizes.size() : shared;
  }

  /**
   * Sets what is read and recorded. Cut {@code i} holds the blocks of size {@code i}.
   *
   * @param onFile hears of each file whose name the mode admits
   */
  public void applyTo(ScanOptions settings, Consumer<Path> onFile) {
    List<Cut> cuts = new ArrayList<>();
    for (int blockSize : blockSizes) {
      cuts.add(new Cut(blockSize, Tail.PAD, List.of()));
    }
    cuts.add(new Cut(superblockSize, Tail.PAD, List.of(format.codec())));
    settings.cuts = Cut.share(cuts);
    // Every byte is hashed at least twice, so SHA-1 is used only where it can be seen.
    settings.hash(listsHashes ? "sha1" : "xxh3");
    settings.paths.add(input);
    settings.minSize(mode.minSize());
    settings.volumes = mode.perFile() ? VolumeMode.FILES : VolumeMode.NONE;
    settings.decodeImages = false;
    settings.label("compscan");
    settings.fileFilter =
        file -> {
          boolean admitted = mode.admitsName(file);
          if (admitted) {
            onFile.accept(file);
          }
          return admitted;
        };
  }
}
