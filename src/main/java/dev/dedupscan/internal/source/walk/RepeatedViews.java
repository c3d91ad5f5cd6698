package dev.dedupscan.internal.source.walk;

import com.google.common.base.Suppliers;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.storage.BlockDevice;
import dev.dedupscan.internal.source.storage.Mount;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Warns where a walk meets the same data through two mounts or devices that give it different
 * identities: an overlay or union beside its branches, a loop device beside its file, a device
 * beside its mounted file system, or one share mounted twice. Such a view may hold data of its own
 * too, so it is counted. Not thread-safe.
 */
final class RepeatedViews {
  private final FileAccess access;
  private final ScanOptions options;
  private final Findings findings;
  private final Set<Integer> mountsMet = new HashSet<>();
  private final List<View> views = new ArrayList<>();
  private final Set<String> warnedOf = new HashSet<>();
  private final Supplier<List<Location>> roots;

  /** A mount or a device that the walk has met. Nothing is looked up until there is a second. */
  private static final class View {
    final String name;
    final @Nullable Mount mount;
    final Supplier<Optional<BlockDevice>> device;
    final Supplier<List<Location>> sources;

    View(String name, @Nullable Mount mount, Supplier<Optional<BlockDevice>> device) {
      this.name = name;
      this.mount = mount;
      this.device = Suppliers.memoize(device::get);
      sources =
          Suppliers.memoize(
              () ->
                  this.device
                      .get()
                      .map(BlockDevice::backingFiles)
                      .orElseGet(() -> mount == null ? List.of() : mount.branches()));
    }
  }

  RepeatedViews(ScanOptions options, FileAccess access, Findings findings) {
    this.access = access;
    this.options = options;
    this.findings = findings;
    roots =
        Suppliers.memoize(
            () -> options.paths.stream().map(access.storage::realAsFarAsItExists).toList());
  }

  void meet(Mount mount) {
    if (mountsMet.add(mount.id())) {
      add(new View(PathNames.name(mount.point()), mount, () -> deviceAt(mount.sourcePath())));
    }
  }

  void meetDevice(String name, FileInfo info) {
    add(new View(name, null, () -> Optional.ofNullable(access.storage.blockDevice(name, info))));
  }

  private Optional<BlockDevice> deviceAt(@Nullable Location path) {
    try {
      return path == null || !path.name().startsWith("/dev/")
          ? Optional.empty()
          : Optional.ofNullable(
              access.storage.blockDevice(path.name(), access.storage.stat(path, true)));
    } catch (IOException noSuchNode) {
      return Optional.empty();
    }
  }

  private void add(View added) {
    for (View earlier : views) {
      if (!warnIfShown(added, earlier)) {
        warnIfShown(earlier, added);
      }
    }
    views.add(added);
  }

  private boolean warnIfShown(View view, View other) {
    String where = warnedOf.contains(view.name) ? null : whereElse(view, other);
    if (where != null) {
      warnedOf.add(view.name);
      findings.note(
          NoteKind.SAME_DATA_TWICE,
          "%s shows data that the scan may also read %s, where it would count as its own duplicate. Leave one of the two out.",
          view.name,
          where);
    }
    return where != null;
  }

  /** Where the scan can read the data of {@code view} by way of {@code other}, if anywhere. */
  private @Nullable String whereElse(View view, View other) {
    if (view.mount != null
        && other.mount != null
        && view.mount.device().equals(other.mount.device())) {
      // The walk knows the files of a bind mount by their identities.
      return null;
    }
    BlockDevice device = view.device.get().orElse(null);
    BlockDevice otherDevice = other.device.get().orElse(null);
    boolean related = device != null && otherDevice != null && device.isRelatedTo(otherDevice);
    // ArgumentCheck refuses two devices of which one lies on the other.
    boolean deviceAndMount = (view.mount == null) != (other.mount == null);
    if (deviceAndMount && device != null && otherDevice != null && device.liesOn(otherDevice)
        || view.mount != null && other.mount != null && view.mount.isSameShareAs(other.mount)) {
      return "in " + other.name;
    }
    for (Location source : view.sources.get()) {
      if (!source.isAbsolute()) {
        return "in the folders that it is made of";
      }
      if (!related && other.sources.get().contains(source)) {
        return "in " + other.name;
      }
      if (other.mount != null
          && access.mounts().mountOf(source.bytes()).id() == other.mount.id()
          && isInScan(source)) {
        return "in " + source.name();
      }
    }
    return null;
  }

  private boolean isInScan(Location source) {
    return !options.get(Options.FILES_FROM).isEmpty()
        || roots.get().stream()
            .anyMatch(root -> source.startsWith(root) || root.startsWith(source));
  }
}
