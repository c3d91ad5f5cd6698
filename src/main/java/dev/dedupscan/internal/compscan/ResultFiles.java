package dev.dedupscan.internal.compscan;

import com.google.common.base.Joiner;
import dev.dedupscan.internal.index.EntrySource;
import dev.dedupscan.internal.model.ScanSummary;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.util.CsvText;
import dev.dedupscan.report.Origin;
import dev.dedupscan.spi.ScanListener;
import java.io.File;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;

/** A finished scan as CompScan's CSV files, which end without a line break. */
public final class ResultFiles {
  private static final String TOTALS_HEADING =
      "name,timestamp,files read,block size,superblock size,bytes read,blocks read,"
          + "superblocks read,compressed bytes,compressed blocks,actual bytes needed,"
          + "raw compression factor,superblock compression factor";
  private static final String HASHES_HEADING = "number of blocks,number of repeats";
  private static final String NEWLINE = System.lineSeparator();
  private static final CSVFormat QUOTED =
      CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL).get();

  private final CompScanRun job;
  private final OutputFolder folder;
  private final List<String> files;
  private final long filesRead;
  private final String timestamp;
  private final CompScanFold census;

  /** Counts the entries of a scan that ran with {@link CompScanRun#config}. */
  public ResultFiles(
      CompScanRun job,
      ScanSummary summary,
      EntrySource entries,
      OutputFolder folder,
      ScanListener listener)
      throws IOException {
    Origin origin = summary.parts().get(0).origin();
    this.job = job;
    this.folder = folder;
    this.files = summary.volumeNames();
    this.filesRead = summary.input().files();
    this.timestamp =
        DateTimeFormatter.ofPattern("MM/dd/yyyy KK:mm:ss a Z", Locale.US)
            .format(Instant.ofEpochMilli(origin.startedMillis()).atZone(ZoneId.systemDefault()));
    this.census = CompScanFold.of(job, files.size(), entries, origin.threads(), listener);
  }

  /** The totals of each block size, one table after another. */
  public String totals() {
    StringBuilder tables = new StringBuilder();
    for (int size = 0; size < job.blockSizes().size(); size++) {
      tables.append(totals(size)).append(NEWLINE);
    }
    return tables.toString();
  }

  public void save() throws IOException {
    for (int size = 0; size < job.blockSizes().size(); size++) {
      int blockSize = job.blockSizes().get(size);
      folder.save("totals_" + blockSize, totals(size));
      String hashes = job.mode().perFile() ? "hash_" : "hashes_";
      folder.save(hashes + blockSize, repeats(census.total(size)));
    }
    // In order of name, so that of two names that collide the same one is numbered in every run.
    int rootLength = PathNames.name(job.input()).length();
    SortedMap<String, Integer> byName = new TreeMap<>();
    for (int file = 0; file < files.size(); file++) {
      byName.put(files.get(file), file);
    }
    for (Map.Entry<String, Integer> file : byName.entrySet()) {
      String stem = flatten(file.getKey().substring(rootLength));
      for (int size = 0; size < job.blockSizes().size(); size++) {
        folder.save(
            stem + "_" + job.blockSizes().get(size) + ".hash",
            repeats(census.ofFile(size, file.getValue())));
      }
    }
  }

  private static String flatten(String relative) {
    return relative
        .substring(relative.startsWith(File.separator) ? 1 : 0)
        .replace(File.separatorChar, '_');
  }

  private String totals(int size) {
    int blockSize = job.blockSizes().get(size);
    List<String> lines = new ArrayList<>(List.of(TOTALS_HEADING));
    for (int file = 0; file < files.size(); file++) {
      lines.add(row(files.get(file), 1, blockSize, census.ofFile(size, file)));
    }
    if (job.mode().perFile()) {
      lines.addAll(List.of("", "--- Totals ---"));
    }
    lines.add(row(folder.name(), filesRead, blockSize, census.total(size)));
    return String.join(NEWLINE, lines);
  }

  private String row(String name, long fileCount, int blockSize, FileCounts counts) {
    long bytesRead = counts.superblocks * job.superblockSize();
    long bytesNeeded = counts.compressedBlocks * blockSize;
    return Joiner.on(',')
        .join(
            QUOTED.format(CsvText.inert(name)),
            timestamp,
            fileCount,
            blockSize,
            job.superblockSize(),
            bytesRead,
            counts.superblocks * (job.superblockSize() / blockSize),
            counts.superblocks,
            counts.compressedBytes,
            counts.compressedBlocks,
            bytesNeeded,
            (double) counts.compressedBytes / Math.max(1, bytesRead),
            (double) bytesNeeded / Math.max(1, bytesRead));
  }

  private static String repeats(FileCounts counts) {
    StringBuilder table = new StringBuilder(HASHES_HEADING);
    counts
        .repeats()
        .forEach((references, blocks) -> table.append(NEWLINE + blocks + "," + references));
    return table.toString();
  }
}
