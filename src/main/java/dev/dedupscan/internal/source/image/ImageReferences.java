package dev.dedupscan.internal.source.image;

import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.PathNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Follows the paths that images name, as far as the user has allowed. Thread-safe. */
final class ImageReferences implements Locator {
  final ParentSearch parents = new ParentSearch();

  private final FileAccess access;
  private final List<Path> scannedPaths;
  private final ImageFlags flags;
  private final boolean allowOutside;
  private @Nullable Set<Path> realScannedPaths;

  ImageReferences(FileAccess access, List<Path> scanned, ImageFlags flags, boolean allowOutside) {
    this.flags = flags;
    this.access = access;
    this.scannedPaths = scanned;
    this.allowOutside = allowOutside;
  }

  @Override
  public void meet(ImageFile image, Set<String> ids) {
    parents.meet(image, ids);
  }

  @Override
  public List<Found> search(Found child, Layer.Base base, Set<FileInfo.Identity> excluded)
      throws IOException {
    return parents.find(child.part(), base, excluded).stream()
        .map(file -> new Found(file, file.path()))
        .toList();
  }

  @Override
  public Found follow(ImageFile top, Found from, Path name) throws IOException {
    String subject = "refers to '" + PathNames.name(name) + "'";
    Path named;
    Path real;
    FileInfo info;
    boolean near;
    try {
      named = folder(from.asNamed()).resolve(name);
      if (!Files.exists(named)) {
        named = folder(from.part().path().toRealPath()).resolve(name);
      }
      real = named.toRealPath();
      // Asking a device for its size opens it, so that waits until it is known to be allowed.
      info = access.identify(real, access.describe(real));
      near = isBeside(real, top) || isBeside(real, from.part());
    } catch (IOException e) {
      throw (IOException)
          from.part()
              .refused(subject + ", which cannot be opened: " + Failures.reason(e))
              .initCause(e);
    }
    boolean device = info.type() == FileInfo.Type.BLOCK_DEVICE;
    if (!device && info.type() != FileInfo.Type.FILE) {
      throw from.part().refused(subject + ", which is not a regular file");
    }
    ImageFile part = new ImageFile(real, info, false);
    boolean inside = device ? scanned().contains(real) : near || isScanned(real);
    // A path list may have named the file, and then only the walk knows of it.
    if (!allowOutside && !inside && !flags.has(part, ImageFlags.HELD)) {
      String target = (device ? "the device " : "") + PathNames.name(real);
      String outside =
          ", outside its folder and the scanned paths; --allow-outside-images follows it";
      throw from.part().refused(subject + ", which leads to " + target + outside);
    }
    try {
      return new Found(device ? new ImageFile(real, access.stat(real, false), false) : part, named);
    } catch (IOException e) {
      throw from.part().refused(subject + ", which cannot be opened: " + Failures.reason(e));
    }
  }

  /** Whether a path without links is one of the scanned paths or lies below one. */
  private boolean isScanned(Path real) {
    for (Path path = real; path != null; path = path.getParent()) {
      if (scanned().contains(path)) {
        return true;
      }
    }
    return false;
  }

  /** The folder of a device is /dev, which says nothing of who owns what lies below it. */
  private static boolean isBeside(Path real, ImageFile image) throws IOException {
    return !image.isDevice()
        && (real.startsWith(folder(image.path().toRealPath()))
            || real.startsWith(folder(image.path()).toRealPath()));
  }

  private static Path folder(Path file) {
    return Objects.requireNonNull(file.toAbsolutePath().getParent());
  }

  private synchronized Set<Path> scanned() {
    if (realScannedPaths == null) {
      realScannedPaths = new HashSet<>();
      for (Path path : scannedPaths) {
        try {
          realScannedPaths.add(path.toRealPath());
        } catch (IOException missing) {
          // Standard input, or a path that the walk reports as gone: nothing lies below it.
        }
      }
    }
    return realScannedPaths;
  }
}
