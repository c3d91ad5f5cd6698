package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.catalog.FileRow;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.model.FileMarks;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.walk.Volumes;
import dev.dedupscan.internal.source.walk.WalkedPath;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A file or directory, and the way by which the listing reached it. Paths are kept as one character
 * for each byte.
 *
 * @param root the number of its argument
 * @param below the names between that argument and it, joined by slashes
 * @param disk null unless the file is an image, and this stands for a disk inside
 * @param ownBytes whether this stands for the file of an image or a part, as {@link View#OWN_BYTES}
 *     explains
 */
record ListedPath(int root, String below, FileInfo info, @Nullable Disk disk, boolean ownBytes) {
  ListedPath(int root, String below, FileInfo info) {
    this(root, below, info, null, false);
  }

  private static final Pattern USUAL_PORT = Pattern.compile("^(hdfs://[^/]*):8020/");

  /**
   * One of the inputs in an image.
   *
   * @param imageSize the size of all of them together
   * @param piece tells it from the others
   * @param parts the real paths of the image's bases and extents
   */
  record Disk(long size, long imageSize, long piece, List<String> parts) {}

  static String textOf(byte[] path) {
    return new String(path, StandardCharsets.ISO_8859_1);
  }

  static byte[] bytesOf(String path) {
    return path.getBytes(StandardCharsets.ISO_8859_1);
  }

  boolean isDirectory() {
    return info.type() == FileInfo.Type.DIRECTORY;
  }

  /** The bytes that a scan will read from it. */
  long size() {
    return disk == null ? info.size() : disk.size;
  }

  WalkedPath path(ClusterConfig config) {
    ScanArgument argument = config.roots().get(root);
    WalkedPath top =
        new WalkedPath(
            Location.of(argument.typed().getBytes(StandardCharsets.UTF_8)), argument.real());
    return below.isEmpty() ? top : top.resolve(bytesOf(below));
  }

  Location real(ClusterConfig config) {
    return Location.of(path(config).real());
  }

  /** Equal for two entries exactly when they are the same file, or the same disk in one. */
  String identity(ClusterConfig config) {
    // Each host numbers the device of a share in its own way, so size and time stand in for it.
    String file =
        isHardLinked()
            ? inode(config) + " " + info.size() + " " + info.modifiedNanos()
            : plainName(config);
    return disk == null ? file : file + "\0" + disk.piece;
  }

  /** The same for all names of a file, and unchanged when it is written to. */
  long taskKey(ClusterConfig config) {
    return isHardLinked() ? SplitMix.of(inode(config), 0) : SplitMix.of(plainName(config));
  }

  void addTo(FileMarks marks, ClusterConfig config) {
    // Saved scans hold the marks of Hadoop's files by their time in milliseconds.
    long modified =
        real(config).isUri()
            ? TimeUnit.NANOSECONDS.toMillis(info.modifiedNanos())
            : info.modifiedNanos();
    marks.addFile(inode(config), disk == null ? info.size() : disk.imageSize, modified, false);
  }

  private boolean isHardLinked() {
    return info.identity() != null && info.type() == FileInfo.Type.FILE && info.links() > 1;
  }

  private long inode(ClusterConfig config) {
    FileInfo.Identity known = info.identity();
    return known == null ? SplitMix.of(plainName(config)) : known.inode();
  }

  /** Its real path, with its server in lower case and without the usual port. */
  private String plainName(ClusterConfig config) {
    Location real = real(config);
    String name = USUAL_PORT.matcher(real.name()).replaceFirst("$1/");
    int server = real.isUri() ? name.indexOf('/', name.indexOf("://") + "://".length()) : 0;
    return name.substring(0, server).toLowerCase(Locale.ROOT) + name.substring(server);
  }

  /** The name of its volume, which is empty in a scan without volumes. */
  String volume(ClusterConfig config) {
    Volumes volumes = config.volumes();
    String owner =
        volumes.mode() == VolumeMode.OWNER
            ? config.storage(new Findings()).ownerOf(real(config), info)
            : "";
    return volumes.nameOf(
        new FileRow(path(config).place(), FileRow.Kind.FILE, size(), info, owner));
  }
}
