package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.Content;
import dev.dedupscan.internal.source.os.FileInfo;
import java.io.IOException;
import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FutureDataInputStreamBuilder;
import org.apache.hadoop.fs.Options.OpenFileOptions;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/** HDFS, an object store, or whatever else Hadoop has a file system for. */
final class HadoopStorage implements Storage {
  private static final int HDFS_PORT = 8020;

  /** Shared through Hadoop's cache, so never closed here. */
  private final FileSystem system;

  HadoopStorage(FileSystem system) {
    this.system = system;
  }

  /** Sets what suits a scan, where the user has not chosen. */
  static void tune(Configuration hadoop) {
    // The "analytics" stream of newer versions fetches far ahead, into other tasks' ranges.
    hadoop.setIfUnset("fs.s3a.input.stream.type", "classic");
    // Otherwise ViewFS lists its mount points as links, which a scan does not follow.
    hadoop.setIfUnset("fs.viewfs.mount.links.as.symlinks", "false");
  }

  @Override
  public FileEntry resolve(URI uri) throws IOException {
    Path real = system.resolvePath(new Path(uri));
    return entry(real.getFileSystem(system.getConf()).getFileStatus(real));
  }

  @Override
  public Children list(FileEntry directory) throws IOException {
    RemoteIterator<FileStatus> statuses = system.listStatusIterator(new Path(directory.uri()));
    return new Children() {
      @Override
      public @Nullable Child next() throws IOException {
        if (!statuses.hasNext()) {
          return null;
        }
        FileEntry entry = entry(statuses.next());
        return new Child(entry.name(), entry.real(), () -> entry);
      }

      @Override
      public void close() {}
    };
  }

  private static FileEntry entry(FileStatus status) {
    URI uri = status.getPath().toUri();
    boolean usualPort = "hdfs".equals(uri.getScheme()) && uri.getPort() == HDFS_PORT;
    String server = usualPort ? uri.getHost() : Objects.toString(uri.getAuthority(), "");
    String identity = uri.getScheme() + "://" + server.toLowerCase(Locale.ROOT) + uri.getPath();
    FileInfo.Type type =
        status.isSymlink()
            ? FileInfo.Type.LINK
            : status.isDirectory() ? FileInfo.Type.DIRECTORY : FileInfo.Type.FILE;
    long pathHash = SplitMix.of(identity);
    return new FileEntry(
        type,
        uri,
        status.getPath().getName(),
        uri.getPath(),
        status.getLen(),
        status.getModificationTime(),
        identity,
        pathHash,
        pathHash,
        false);
  }

  @Override
  public Content open(FileEntry file, long from, long to, int overhang) throws IOException {
    Path path = new Path(file.uri());
    FileStatus now = system.getFileStatus(path);
    FutureDataInputStreamBuilder opening = system.openFile(path).withFileStatus(now);
    String policy = OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY_SEQUENTIAL;
    if ("s3a".equals(file.uri().getScheme())) {
      // Asks for just the range, in one request. "Sequential" asks for the rest of the object.
      policy = OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY_RANDOM;
      opening.optLong("fs.s3a.readahead.range", to - from + overhang);
    }
    FSDataInputStream in =
        FutureIO.awaitFuture(
            opening.opt(OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY, policy).build());
    // Whole seconds, since an object store's listing may be more precise than its look-up.
    boolean changed =
        now.getLen() != file.size() || now.getModificationTime() / 1000 != file.modified() / 1000;
    return new HadoopContent(in, now.getLen(), changed, overhang);
  }
}
