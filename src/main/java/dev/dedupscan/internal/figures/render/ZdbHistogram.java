package dev.dedupscan.internal.figures.render;

import dev.dedupscan.report.TargetResult.HistogramRow;
import dev.dedupscan.report.TargetResult.Usage;
import java.util.ArrayList;
import java.util.List;

/** A target's blocks by reference count, in the columns and units of {@code zdb -S}. */
final class ZdbHistogram {
  private static final String SUFFIXES = "KMGTPE";
  private static final int NUMBER_WIDTH = 5;
  private static final int[] COLUMN_WIDTHS = {6, 9, 8, 8, 8, 9, 8, 8, 8};

  private ZdbHistogram() {}

  static List<String> lines(List<HistogramRow> rows) {
    List<String> lines = new ArrayList<>();
    lines.add("bucket              allocated                       referenced");
    lines.add("______   ______________________________   ______________________________");
    lines.add("refcnt   blocks   LSIZE   PSIZE   DSIZE   blocks   LSIZE   PSIZE   DSIZE");
    lines.add("------   ------   -----   -----   -----   ------   -----   -----   -----");
    Usage allocated = new Usage(0, 0, 0, 0);
    Usage referenced = allocated;
    for (HistogramRow row : rows) {
      lines.add(line(number(row.references(), ""), row.allocated(), row.referenced()));
      allocated = sum(allocated, row.allocated());
      referenced = sum(referenced, row.referenced());
    }
    lines.add(line("Total", allocated, referenced));
    if (allocated.diskBytes() > 0 && referenced.physicalBytes() > 0) {
      lines.add("");
      lines.add(
          "dedup = %s, compress = %s, copies = %s, dedup * compress / copies = %s"
              .formatted(
                  quotient(referenced.diskBytes(), allocated.diskBytes()),
                  quotient(referenced.logicalBytes(), referenced.physicalBytes()),
                  quotient(referenced.diskBytes(), referenced.physicalBytes()),
                  quotient(referenced.logicalBytes(), allocated.diskBytes())));
    }
    return lines;
  }

  private static Usage sum(Usage a, Usage b) {
    return new Usage(
        a.blocks() + b.blocks(),
        a.logicalBytes() + b.logicalBytes(),
        a.physicalBytes() + b.physicalBytes(),
        a.diskBytes() + b.diskBytes());
  }

  private static String quotient(long dividend, long divisor) {
    return Numbers.decimal((double) dividend / divisor, 2);
  }

  private static String line(String label, Usage... halves) {
    List<String> cells = new ArrayList<>(List.of(label));
    for (Usage usage : halves) {
      cells.add(number(usage.blocks(), ""));
      cells.add(number(usage.logicalBytes(), "B"));
      cells.add(number(usage.physicalBytes(), "B"));
      cells.add(number(usage.diskBytes(), "B"));
    }
    StringBuilder line = new StringBuilder();
    for (int at = 0; at < cells.size(); at++) {
      line.append(" ".repeat(COLUMN_WIDTHS[at] - cells.get(at).length())).append(cells.get(at));
    }
    return line.toString();
  }

  /** Whole multiples of a unit have no decimals; others get as many as fit in five characters. */
  private static String number(long value, String plainSuffix) {
    if (value < 1024) {
      return value + plainSuffix;
    }
    int power = (63 - Long.numberOfLeadingZeros(value)) / 10;
    long unit = 1L << (10 * power);
    for (int places = value % unit == 0 ? 0 : 2; ; places--) {
      String text = Numbers.decimal((double) value / unit, places) + SUFFIXES.charAt(power - 1);
      if (places == 0 || text.length() <= NUMBER_WIDTH) {
        return text;
      }
    }
  }
}
