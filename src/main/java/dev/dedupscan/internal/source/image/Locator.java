package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Finds the files that images refer to. */
interface Locator {
  /**
   * A file that an image names.
   *
   * @param asNamed its path with links left in, from which its own references start, as in QEMU
   */
  record Found(ImageFile part, Location asNamed) {}

  /** Finds the file that {@code from}, in the chain of {@code top}, calls {@code name}. */
  Found follow(ImageFile top, Found from, Location name) throws IOException;

  /** Hears of each image whose headers have been read. */
  default void meet(ImageFile image, Set<String> ids) {}

  /** Files that may be a base which is not where its child says, the likeliest first. */
  default List<Found> search(Found child, Layer.Base base, Set<FileInfo.Identity> excluded)
      throws IOException {
    return List.of();
  }
}
