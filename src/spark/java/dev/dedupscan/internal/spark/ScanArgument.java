package dev.dedupscan.internal.spark;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.base.Throwables;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.NoSuchFileException;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.UnsupportedFileSystemException;

/** One argument: as it was typed, and what it leads to. */
record ScanArgument(String typed, Location real, FileInfo info) implements Serializable {
  private static final Pattern SCHEME = Pattern.compile("^[A-Za-z][A-Za-z0-9+.-]+(?=:/)");

  static boolean hasScheme(String typed) {
    return SCHEME.matcher(typed).find();
  }

  /** Reads a URI as Hadoop's own commands do: a plain path is on {@code fs.defaultFS}. */
  static Location locate(String typed, Configuration hadoop) {
    require(!typed.isBlank(), "a URI is empty; check the shell variable that should hold it");
    try {
      Path path =
          hasScheme(typed)
              ? new Path(
                  SCHEME
                      .matcher(typed)
                      .replaceFirst(found -> found.group().toLowerCase(Locale.ROOT)))
              : new Path(null, null, typed);
      return HadoopStorage.locationOf(path.getFileSystem(hadoop).makeQualified(path));
    } catch (IOException | RuntimeException e) {
      boolean noConnector =
          e instanceof UnsupportedFileSystemException
              || Throwables.getRootCause(e) instanceof ClassNotFoundException;
      throw new InvalidSettingException(
          e,
          "cannot use %s: %s%s",
          typed,
          Failures.reason(Throwables.getRootCause(e)),
          noConnector
              ? ". Check the scheme, and give spark-submit its connector with --packages or --jars."
              : ". Write it as file:///dir, hdfs://namenode/dir or s3a://bucket/dir.");
    }
  }

  /** Refuses what is missing, or cannot be read by ranges from any host. */
  static ScanArgument find(String typed, HadoopStorage storage) throws IOException {
    require(!typed.equals("-"), "executors cannot read standard input; name a URI");
    Location real;
    try {
      real = storage.real(locate(typed, storage.hadoop()));
    } catch (NoSuchFileException e) {
      throw new InvalidSettingException(
          e,
          "cannot scan %s: No such file or directory. Check the URI; wildcards are not expanded.",
          typed);
    }
    FileInfo info = storage.stat(real, false);
    require(
        info.type() == FileInfo.Type.DIRECTORY || info.type() == FileInfo.Type.FILE,
        "cannot scan %s: a device or pipe belongs to one host. Run 'dedupscan scan --save'"
            + " there, and merge the scans.",
        typed);
    return new ScanArgument(typed, real, info);
  }
}
