package dev.dedupscan.internal.generate;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.input.XmlStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * What a real scan's output tells of its data.
 *
 * @param size the bytes that were scanned
 * @param caveat what the user should know about this source, if anything
 */
public record DataProfile(Shape shape, long size, @Nullable String caveat) {
  private static final int PEEK = 4096;

  /**
   * Reads a JSON report or a CompScan hashes CSV.
   *
   * @param blockSize which of a report's block sizes, or a CSV's own; null for the default
   * @param codec which of a report's codecs; null for the first
   */
  public static DataProfile read(Path file, @Nullable Integer blockSize, @Nullable String codec)
      throws IOException {
    require(
        Files.exists(file) && !Files.isDirectory(file),
        "there is no file %s; name a JSON report or a hashes CSV",
        file);
    // Despite its name this reader takes any text: by its byte order mark, or else as UTF-8.
    try (BufferedReader text =
        new BufferedReader(
            XmlStreamReader.builder().setInputStream(Files.newInputStream(file)).get())) {
      return firstSign(text) == '{'
          ? JsonReportReader.read(text, blockSize, codec)
          : HashesCsvReader.read(text, String.valueOf(file.getFileName()), blockSize);
    } catch (InvalidSettingException e) {
      throw new InvalidSettingException(e, "%s: %s", file, e.getMessage());
    }
  }

  private static int firstSign(Reader text) throws IOException {
    text.mark(PEEK);
    int sign = ' ';
    for (int read = 0; read < PEEK && Character.isWhitespace(sign); read++) {
      sign = text.read();
    }
    text.reset();
    return sign;
  }

  /**
   * What generated data is like, whatever its size. Ratios leave zeros out, as those of a scan do.
   *
   * @param codec the codec under which {@code compressibility} holds
   * @param zeros the share of all bytes that lie in zero blocks
   */
  public record Shape(
      int blockSize, Repeats repeats, String codec, Compressibility compressibility, double zeros) {

    /** Blocks of 4 KiB that neither repeat nor compress. */
    public static Shape plain() {
      return new Shape(4 * Sizes.KIB, Repeats.even(1), "lz4", Compressibility.even(1), 0);
    }
  }
}
