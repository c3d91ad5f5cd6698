package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.util.AtomicFile;
import dev.dedupscan.internal.util.TemporaryNames;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Writes to a Hadoop file system under a temporary name, then renames. */
final class RemoteFile {
  private RemoteFile() {}

  static void checkWritable(URI uri, Configuration hadoop) throws IOException {
    Path path = new Path(uri);
    FileSystem system = path.getFileSystem(hadoop);
    if (path.isRoot() || system.exists(path) && !system.getFileStatus(path).isFile()) {
      throw new IOException("It is not a regular file");
    }
    Path trial = temporaryBeside(path);
    system.create(trial, false).close();
    system.delete(trial, false);
  }

  static void write(URI uri, Configuration hadoop, AtomicFile.Content writer) throws IOException {
    Path path = new Path(uri);
    FileSystem system = path.getFileSystem(hadoop);
    Path temporary = temporaryBeside(path);
    try (OutputStream out = system.create(temporary, false)) {
      writer.writeTo(out);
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

  private static Path temporaryBeside(Path path) {
    return new Path(path.getParent(), TemporaryNames.file(UUID.randomUUID().toString()));
  }
}
