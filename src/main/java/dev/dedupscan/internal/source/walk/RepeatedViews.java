package dev.dedupscan.internal.source.walk;

import com.google.common.base.Suppliers;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.DeviceOverlaps.Device;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.Mount;
import dev.dedupscan.internal.source.os.PathNames;
import java.io.IOException;
import java.nio.file.Path;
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
  private final FileSystemAccess access;
  private final WalkOptions options;
  private final Findings findings;
  private final Set<Integer> mountsMet = new HashSet<>();
  private final List<View> views = new ArrayList<>();
  private final Set<String> warnedOf = new HashSet<>();
  private final Supplier<List<Path>> roots;

  /** A mount or a device that the walk has met. Nothing is looked up until there is a second. */
  private static final class View {
    final String name;
    final @Nullable Mount mount;
    final Supplier<Optional<Device>> device;
    final Supplier<List<Path>> sources;

    View(String name, @Nullable Mount mount, Supplier<Optional<Device>> device) {
      this.name = name;
      this.mount = mount;
      this.device = Suppliers.memoize(device::get);
      sources =
          Suppliers.memoize(
              () ->
                  this.device
                      .get()
                      .map(Device::backingFiles)
                      .orElseGet(() -> mount == null ? List.of() : mount.branches()));
    }
  }

  RepeatedViews(WalkOptions options, FileSystemAccess access, Findings findings) {
    this.access = access;
    this.options = options;
    this.findings = findings;
    roots = Suppliers.memoize(() -> options.paths().stream().map(PathNames::real).toList());
  }

  void meet(Mount mount) {
    if (mountsMet.add(mount.id())) {
      add(new View(PathNames.name(mount.point()), mount, () -> deviceAt(mount.sourcePath())));
    }
  }

  void meetDevice(String name, FileInfo info) {
    add(new View(name, null, () -> Optional.ofNullable(Device.of(name, info))));
  }

  private Optional<Device> deviceAt(@Nullable Path path) {
    try {
      return path == null || !path.startsWith("/dev")
          ? Optional.empty()
          : Optional.ofNullable(
              Device.of(PathNames.name(path), access.system().stat(PathNames.bytes(path), true)));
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
    Device device = view.device.get().orElse(null);
    Device otherDevice = other.device.get().orElse(null);
    boolean related = device != null && otherDevice != null && device.isRelatedTo(otherDevice);
    // ArgumentCheck refuses two devices of which one lies on the other.
    boolean deviceAndMount = (view.mount == null) != (other.mount == null);
    if (deviceAndMount && device != null && otherDevice != null && device.liesOn(otherDevice)
        || view.mount != null && other.mount != null && view.mount.isSameShareAs(other.mount)) {
      return "in " + other.name;
    }
    for (Path source : view.sources.get()) {
      if (!source.isAbsolute()) {
        return "in the folders that it is made of";
      }
      if (!related && other.sources.get().contains(source)) {
        return "in " + other.name;
      }
      if (other.mount != null
          && access.mounts().mountOf(PathNames.bytes(source)).id() == other.mount.id()
          && isInScan(source)) {
        return "in " + PathNames.name(source);
      }
    }
    return null;
  }

  private boolean isInScan(Path source) {
    return !options.pathLists().isEmpty()
        || roots.get().stream()
            .anyMatch(root -> source.startsWith(root) || root.startsWith(source));
  }
}
