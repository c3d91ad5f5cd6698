package dev.dedupscan.internal.spark;

import com.google.common.io.ByteSource;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.AtomicFile;
import dev.dedupscan.internal.core.util.OutputKind;
import dev.dedupscan.internal.core.util.TemporaryNames;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.jspecify.annotations.Nullable;

/** An output on a Hadoop file system. It is written under a temporary name, and then renamed. */
final class RemoteFile {
  private static final FsPermission OWNER_ONLY = new FsPermission("600");

  private final Path path;
  private final FileSystem system;

  RemoteFile(Location uri, Configuration hadoop) throws IOException {
    path = HadoopStorage.pathOf(uri);
    system = path.getFileSystem(hadoop);
  }

  /** The file's bytes, or null if there is none. */
  @Nullable ByteSource existing() throws IOException {
    if (!system.exists(path)) {
      return null;
    }
    return new ByteSource() {
      @Override
      public InputStream openStream() throws IOException {
        return system.open(path);
      }
    };
  }

  private void checkReplaceable(OutputKind kind) throws IOException {
    ByteSource existing = existing();
    if (path.isRoot() || existing != null && !system.getFileStatus(path).isFile()) {
      throw new IOException("It is not a regular file");
    }
    if (existing != null) {
      kind.checkReplaceable(path.toString(), existing);
    }
  }

  void checkWritable(OutputKind kind) throws IOException {
    checkReplaceable(kind);
    Path trial = newTemporary();
    system.create(trial, false).close();
    system.delete(trial, false);
  }

  void write(OutputKind kind, AtomicFile.Content writer) throws IOException {
    Path temporary = newTemporary();
    boolean replaces = system.exists(path);
    try {
      FsPermission mode = kind.isPrivate() || replaces ? OWNER_ONLY : FsPermission.getFileDefault();
      try (OutputStream out =
          system.createFile(temporary).overwrite(false).recursive().permission(mode).build()) {
        writer.writeTo(out);
      }
      checkReplaceable(kind);
      if (replaces) {
        copyOwnerAndMode(temporary);
      }
    } catch (Throwable e) {
      system.delete(temporary, false);
      throw e;
    }
    // HDFS and S3A refuse to rename over a file.
    system.delete(path, false);
    if (!system.rename(temporary, path)) {
      throw new IOException("It was written as " + temporary + ", which could not be renamed");
    }
  }

  /** An object store has neither, and ignores both calls. */
  private void copyOwnerAndMode(Path temporary) throws IOException {
    FileStatus old = system.getFileStatus(path);
    system.setPermission(temporary, old.getPermission());
    try {
      system.setOwner(temporary, null, old.getGroup());
      system.setOwner(temporary, old.getOwner(), null);
    } catch (IOException notAllowed) {
      // Only the superuser may give a file away.
    }
  }

  private Path newTemporary() {
    return new Path(path.getParent(), TemporaryNames.file(UUID.randomUUID().toString()));
  }
}
