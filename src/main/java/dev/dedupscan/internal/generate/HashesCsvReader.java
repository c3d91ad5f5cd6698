package dev.dedupscan.internal.generate;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Takes a shape from a CompScan hashes CSV, as written or as a spreadsheet saved it again. */
final class HashesCsvReader {
  /** Room for a million rows. A petabyte of 4 KiB blocks cannot have that many different counts. */
  private static final int MAX_CHARS = 16 * Sizes.MIB;

  private static final int MAX_TITLE_ROWS = 100;
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');
  private static final CharMatcher SPACE = CharMatcher.whitespace();
  private static final Pattern SIZE_IN_NAME =
      Pattern.compile("(?i)\\bhash(?:es)?_(\\d{3,8})\\b(?!.*_\\d+\\.hash)|_(\\d{3,8})\\.hash\\b");
  private static final Pattern GROUPED =
      Pattern.compile("([1-9]\\d{0,2}([.,'\\u2019\\h])(?:\\d{2,3}\\2)*\\d{3})(?:(?!\\2)[.,]0+)?");
  private static final Pattern DECIMAL =
      Pattern.compile("(?i)\\+?\\d+(?:[.,]\\d*)?(?:e\\+?\\d{1,2})?");
  private static final int MAX_CELL = 40;

  private HashesCsvReader() {}

  static DataProfile read(Reader reader, String fileName, @Nullable Integer blockSize)
      throws IOException {
    StringWriter text = new StringWriter();
    IOUtils.copyLarge(reader, text, 0, MAX_CHARS + 1);
    Repeats repeats = repeats(text.toString());
    Matcher named = SIZE_IN_NAME.matcher(fileName);
    boolean assumed = blockSize == null && !named.find();
    DataProfile.Shape plain = DataProfile.Shape.plain();
    int size = blockSize == null ? plain.blockSize() : blockSize;
    if (blockSize == null && !assumed) {
      size = Cut.checkBlockSize(Long.parseLong(named.group(named.group(1) == null ? 2 : 1)));
    }
    return new DataProfile(
        new DataProfile.Shape(size, repeats, plain.codec(), plain.compressibility(), 0),
        (long) (repeats.references() * size),
        assumed ? "The file's name gives no block size, so 4k is used; set it with -b." : null);
  }

  private static Repeats repeats(String text) throws IOException {
    List<String> lines = text.lines().limit(MAX_TITLE_ROWS).toList();
    for (int line = 0; line < lines.size(); line++) {
      for (char separator : SEPARATORS) {
        List<String> names = names(lines.get(line), separator);
        int blocks = names.indexOf("numberofblocks");
        int references = names.indexOf("numberofrepeats");
        if (blocks >= 0 && references >= 0) {
          return rows(text, line + 1, separator, blocks, references);
        }
      }
    }
    throw new InvalidSettingException(
        "it is neither a JSON report nor a CSV with the headings 'number of blocks' and"
            + " 'number of repeats'; name a report, or CompScan's hashes file saved as CSV");
  }

  /** The line's cells in lower case, with letters alone. */
  private static List<String> names(String line, char separator) {
    return Lists.transform(
        cells(line.toLowerCase(Locale.ROOT), separator), CharMatcher.inRange('a', 'z')::retainFrom);
  }

  private static List<String> cells(String line, char separator) {
    try (CSVParser parser = CSVParser.parse(line, format(separator))) {
      Iterator<CSVRecord> rows = parser.iterator();
      return rows.hasNext() ? rows.next().toList() : List.of();
    } catch (IOException | UncheckedIOException notCsv) {
      return List.of();
    }
  }

  private static CSVFormat format(char separator) {
    CSVFormat.Builder format = CSVFormat.RFC4180.builder();
    return format.setDelimiter(separator).setIgnoreSurroundingSpaces(true).get();
  }

  private static Repeats rows(
      String text, int skipped, char separator, int blocksAt, int referencesAt) throws IOException {
    require(
        text.length() <= MAX_CHARS, "it is over 16 MiB, which no hashes file is; check the name");
    BufferedReader rest = new BufferedReader(new StringReader(text));
    String heading = "";
    for (int line = 0; line < skipped; line++) {
      heading = rest.readLine();
    }
    int columns = cells(heading, separator).size();
    NavigableMap<Long, Double> weights = new TreeMap<>();
    try (CSVParser parser = CSVParser.parse(rest, format(separator))) {
      for (CSVRecord row : parser) {
        if (SPACE.matchesAllOf(String.join("", row))) {
          continue;
        }
        String line = "line " + (skipped + parser.getCurrentLineNumber());
        List<String> cells = row.toList();
        require(
            SPACE.matchesAllOf(
                String.join("", cells.subList(Math.min(columns, cells.size()), cells.size()))),
            "%s has more cells than the heading; save numbers without thousands separators",
            line);
        long blocks = count(row, blocksAt, separator, line);
        long references = count(row, referencesAt, separator, line);
        if (blocks > 0 && references > 0) {
          weights.merge(references, (double) blocks, Double::sum);
        }
      }
    } catch (UncheckedIOException e) {
      throw new InvalidSettingException(
          e,
          "it is damaged (%s); save it as CSV again",
          Failures.reason(Throwables.getRootCause(e)));
    }
    require(!weights.isEmpty(), "it lists no blocks; use the hashes file of a real scan");
    return new Repeats(weights);
  }

  /** A mark before three digits separates thousands. Before three zeros it is ambiguous. */
  private static long count(CSVRecord row, int column, char separator, String line) {
    String cell = column < row.size() ? SPACE.trimFrom(row.get(column)) : "";
    String digits = cell.length() > MAX_CELL ? "" : cell;
    Matcher grouped = GROUPED.matcher(digits);
    // Where commas separate cells, the decimal mark is a point.
    require(
        !digits.matches(separator == ',' ? "[1-9]\\d{0,2}\\.000" : "[1-9]\\d{0,2}[.,]000"),
        "%s: '%s' may have decimals or thousands; save plain whole numbers",
        line,
        cell);
    if (grouped.matches()) {
      digits = CharMatcher.inRange('0', '9').retainFrom(grouped.group(1));
    }
    if (DECIMAL.matcher(digits).matches()) {
      BigDecimal number = new BigDecimal(digits.replace(',', '.'));
      if (number.compareTo(BigDecimal.valueOf(number.longValue())) == 0
          && number.longValue() >= 0) {
        return number.longValue();
      }
    }
    throw new InvalidSettingException(
        "%s: '%s' is not a count; keep only rows of whole numbers below the heading",
        line, Ascii.truncate(cell, MAX_CELL, "..."));
  }
}
