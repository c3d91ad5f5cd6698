package dev.dedupscan.internal.compscan;

import dev.dedupscan.internal.core.util.AtomicFile;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.PathNames;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/**
 * The directory that results go to. A file replaces only a result of an earlier run, and gets a
 * number otherwise.
 */
public final class OutputFolder {
  /** File systems take 255 bytes, and a number may be added. */
  private static final int MAX_NAME_BYTES = 240;

  private final Path directory;
  private final boolean overwrite;

  /** Real paths, since a file system may ignore letter case. */
  private final Set<Path> written = new HashSet<>();

  /** Creates the directory if need be, and fails now if it cannot be written to. */
  public OutputFolder(Path directory, boolean overwrite) throws IOException {
    this.directory = directory;
    this.overwrite = overwrite;
    try {
      if (!Files.isDirectory(directory)) {
        Files.createDirectories(directory);
      }
      new AtomicFile(directory.resolve(".dedupscan-probe"), ResultFiles.KIND, FileOpener.REAL)
          .close();
    } catch (IOException e) {
      throw Failures.explain(
          "cannot save in " + directory, e, "Name a writable directory as pathOut.");
    }
  }

  /** Refuses at once to overwrite {@code stem.csv} if it is not a result. */
  void checkReplaceable(String stem) throws IOException {
    if (overwrite) {
      ResultFiles.KIND.checkReplaceable(resolve(stem + ".csv"));
    }
  }

  /** What CompScan calls the row of totals. */
  String name() {
    Path last = directory.getFileName();
    return PathNames.name(last == null ? directory : last);
  }

  /** Saves {@code stem.csv} or, if that is taken, {@code stem 1}, as CompScan spells it. */
  void save(String stem, String content) throws IOException {
    Path file = resolve(stem + ".csv");
    for (int number = 1; isTaken(file); number++) {
      file = resolve(stem + " " + number);
    }
    try {
      byte[] bytes = content.getBytes(StandardCharsets.UTF_8);
      if (overwrite && Files.exists(file)) {
        AtomicFile.write(file, ResultFiles.KIND, out -> out.write(bytes), FileOpener.REAL);
      } else {
        create(file, bytes);
      }
      if (overwrite) {
        written.add(file.toRealPath());
      }
    } catch (IOException e) {
      throw Failures.explain(
          "cannot save " + PathNames.name(file),
          e,
          "The totals are on standard output; for the rest, run again with another pathOut.");
    }
  }

  /** Skips the syncs of an atomic write, which would dwarf a scan of many files. */
  private static void create(Path file, byte[] bytes) throws IOException {
    OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
    try (out) {
      out.write(bytes);
    } catch (IOException e) {
      Files.deleteIfExists(file);
      throw e;
    }
  }

  private boolean isTaken(Path file) throws IOException {
    if (overwrite && Files.exists(file)) {
      return written.contains(file.toRealPath()) || !ResultFiles.KIND.mayReplace(file);
    }
    return Files.exists(file, LinkOption.NOFOLLOW_LINKS);
  }

  /** A name that is too long keeps its end, which tells the file and the block size. */
  private Path resolve(String name) {
    byte[] bytes = name.getBytes(StandardCharsets.UTF_8);
    int start = Math.max(0, bytes.length - MAX_NAME_BYTES);
    while ((bytes[start] & 0xc0) == 0x80) {
      start++;
    }
    return directory.resolve(PathNames.path(Arrays.copyOfRange(bytes, start, bytes.length)));
  }
}
