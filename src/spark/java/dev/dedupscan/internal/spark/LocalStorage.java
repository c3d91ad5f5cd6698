package dev.dedupscan.internal.spark;

import com.google.common.base.Throwables;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.source.content.Content;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.os.PathNames;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * {@code file:} URIs, read as {@code dedupscan scan} reads them. Hadoop's local file system would
 * hide {@code .crc} files, follow links, wait on pipes and know nothing of holes or hard links.
 */
final class LocalStorage implements Storage {
  private final FileSystemAccess access;

  LocalStorage(Findings findings) {
    access = new FileSystemAccess(new FileSystemAccess.Options(false, 0, false), findings);
  }

  @Override
  public FileEntry resolve(URI uri) throws IOException {
    return entry(Path.of(uri).toRealPath());
  }

  @Override
  @SuppressWarnings("StreamResourceLeak") // Closed with what is returned.
  public Children list(FileEntry directory) throws IOException {
    DirectoryStream<Path> stream = Files.newDirectoryStream(Path.of(directory.uri()));
    Iterator<Path> paths = stream.iterator();
    return new Children() {
      @Override
      public @Nullable Child next() throws IOException {
        try {
          if (!paths.hasNext()) {
            return null;
          }
        } catch (DirectoryIteratorException e) {
          throw new IOException(Failures.reason(Throwables.getRootCause(e)), e);
        }
        Path path = paths.next();
        return new Child(PathNames.lastName(path), PathNames.name(path), () -> entry(path));
      }

      @Override
      public void close() throws IOException {
        stream.close();
      }
    };
  }

  private FileEntry entry(Path path) throws IOException {
    // A device is not opened for its size, since it is never read.
    boolean special =
        Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS).isOther();
    FileInfo info =
        special ? new FileInfo(FileInfo.Type.OTHER, 0, 0, 0, 1, null) : access.stat(path, false);
    FileInfo.Identity known = info.identity();
    long pathHash = PathHash.of(PathNames.bytes(path));
    long inode = known == null ? pathHash : known.inode();
    boolean hardLinked = known != null && info.type() == FileInfo.Type.FILE && info.links() > 1;
    String real = PathNames.name(path);
    // Each host numbers the device of a share in its own way, so size and time stand in for it.
    String identity = hardLinked ? inode + " " + info.size() + " " + info.modifiedNanos() : real;
    return new FileEntry(
        info.type(),
        path.toUri(),
        PathNames.lastName(path),
        real,
        info.size(),
        info.modifiedNanos(),
        identity,
        pathHash,
        inode,
        hardLinked);
  }

  @Override
  public Content open(FileEntry file, long from, long to, int overhang) throws IOException {
    Path path = Path.of(file.uri());
    FileInfo now = access.stat(path, false);
    if (now.type() != FileInfo.Type.FILE) {
      throw new FileNotFoundException("It is no longer a regular file");
    }
    // Told what the listing saw, the content notices any change since then.
    return access.open(
        path,
        new FileInfo(
            now.type(), file.size(), now.allocated(), file.modified(), now.links(), now.identity()),
        false);
  }
}
