package dev.dedupscan.internal.spark;

import com.google.common.collect.Streams;
import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.catalog.FileRow;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.RunBuffers;
import dev.dedupscan.internal.core.index.SortedRun;
import dev.dedupscan.internal.core.index.SpillArea;
import dev.dedupscan.internal.core.index.StoredRuns;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.figures.analysis.ReportFolds;
import dev.dedupscan.internal.figures.fold.ReportPlan;
import dev.dedupscan.internal.run.session.Cataloguing;
import dev.dedupscan.internal.run.session.MergeDeadline;
import dev.dedupscan.internal.run.session.ScanConfig;
import dev.dedupscan.internal.store.saved.Grouping;
import dev.dedupscan.internal.store.saved.SavedScanFile;
import dev.dedupscan.internal.store.saved.SavedScanWriter;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.storage.StorageLevel;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/**
 * The catalogue of a scan on a cluster. The executors number the files and read them. The driver
 * gathers the rows, fetches the entries, and ends the scan as one host does, through its own disk.
 */
final class ClusterCatalog implements Closeable {
  private final ClusterConfig config;
  private final ScanConfig scan;
  private final SpillArea spillArea = new SpillArea(List.of(), warning -> {});
  private final Cataloguing catalog;

  /** All the names and disks of each file, as an array in JSON, with its number. */
  private @Nullable JavaPairRDD<String, Long> numbered;

  ClusterCatalog(ClusterConfig config, ScanConfig scan) throws IOException {
    this.config = config;
    this.scan = scan;
    catalog = new Cataloguing(scan, spillArea, null, null, ScanListener.NONE);
  }

  /** Adds the rows, and returns what is to be read, with the number of its file. */
  JavaPairRDD<String, Integer> number(JavaRDD<String> files, ClusterListing listing)
      throws IOException {
    JavaPairRDD<String, Long> all = byFile(config, files).persist(StorageLevel.DISK_ONLY());
    numbered = all;
    HadoopStorage storage = config.storage(new Findings());
    for (Iterator<Tuple2<String, Long>> each = all.toLocalIterator(); each.hasNext(); ) {
      Tuple2<String, Long> file = each.next();
      addNames(
          Serialization.parse(file._1(), ListedPath[].class),
          file._2(),
          storage,
          listing.learned.findings);
    }
    storage.close();
    for (Iterator<String> each = listing.folders().toLocalIterator(); each.hasNext(); ) {
      ListedPath folder = Serialization.parse(each.next(), ListedPath.class);
      catalog.builder.list(
          new FileRow(folder.path(config).place(), FileRow.Kind.FOLDER, folder.size()));
    }
    return toRead(config, all, files);
  }

  /**
   * The order is that of the files' identities, so a partition that is computed again gets the same
   * numbers.
   */
  private static JavaPairRDD<String, Long> byFile(ClusterConfig config, JavaRDD<String> files) {
    return files
        .filter(json -> !config.isTooSmall(Serialization.parse(json, ListedPath.class)))
        .groupBy(
            json -> {
              ListedPath file = Serialization.parse(json, ListedPath.class);
              return new ListedPath(file.root(), file.below(), file.info()).identity(config)
                  + file.ownBytes();
            })
        .sortByKey()
        .values()
        .map(
            ways ->
                Serialization.json(
                    Streams.stream(ways)
                        .map(json -> Serialization.parse(json, ListedPath.class))
                        .sorted(
                            Comparator.comparingInt(ListedPath::root)
                                .thenComparing(ListedPath::below))
                        .toList()))
        .zipWithIndex();
  }

  /** Only a file's first name is read. What is too small goes along to be counted as skipped. */
  private static JavaPairRDD<String, Integer> toRead(
      ClusterConfig config, JavaPairRDD<String, Long> numbered, JavaRDD<String> files) {
    return numbered
        .<String, Integer>flatMapToPair(
            file -> {
              ListedPath[] ways = Serialization.parse(file._1(), ListedPath[].class);
              return Stream.of(ways)
                  .filter(way -> isSameName(way, ways[0]))
                  .map(way -> new Tuple2<>(Serialization.json(way), file._2().intValue()))
                  .iterator();
            })
        .union(
            files
                .filter(json -> config.isTooSmall(Serialization.parse(json, ListedPath.class)))
                .mapToPair(json -> new Tuple2<>(json, 0)));
  }

  private static boolean isSameName(ListedPath one, ListedPath other) {
    return one.root() == other.root() && one.below().equals(other.below());
  }

  /**
   * The rows have no version, so a rescan on one host reads every file. The builder numbers files
   * in the order of these calls.
   */
  private void addNames(ListedPath[] ways, long number, HadoopStorage storage, Findings findings)
      throws IOException {
    for (int at = 0; at < ways.length; at++) {
      ListedPath way = ways[at];
      if (at == 0 || !isSameName(way, ways[at - 1])) {
        ListedPath.Disk disk = way.disk();
        FileRow.Kind kind =
            way.ownBytes()
                ? FileRow.Kind.OWN_BYTES
                : disk == null ? FileRow.Kind.FILE : FileRow.Kind.IMAGE;
        FileRow row =
            new FileRow(
                way.path(config).place(),
                kind,
                disk == null ? way.size() : disk.imageSize(),
                way.info(),
                storage.ownerOf(way.real(config), way.info()));
        row.comparable = kind == FileRow.Kind.FILE;
        catalog.builder.add(new Cataloguer.Found(row, 0, 0, number, at > 0), false);
        if (at > 0 && !way.ownBytes()) {
          findings.skip(Findings.Skip.REACHED_TWICE);
        }
      }
    }
  }

  /** Ends the scan, given what its reducers have put out. */
  ClusterScan.Result finish(
      ScanSummary summary, List<SortedRun> runs, JavaPairRDD<Long, byte[]> output)
      throws IOException {
    for (Iterator<byte[]> each = FoldTask.withKey(output, FoldTask.FILE_SUMS).toLocalIterator();
        each.hasNext(); ) {
      TaskSums.replay(each.next(), catalog.builder);
    }
    Path fetched = spillArea.newFile();
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(fetched))) {
      SavedScanTransfer.copyRuns(out, config.recording(), runs, output);
    }

    List<EntryShape> shapes = config.recording().shapes();
    Budget budget =
        Budget.forMerging(
            Math.max(Budget.MIN_BYTES, Runtime.getRuntime().maxMemory() / 4),
            Budget.defaultThreads());
    RunBuffers buffers = new RunBuffers(budget.runBufferBytes(), shapes);
    SavedScanFile whole =
        catalog.finish(
            summary,
            new StoredRuns(shapes, buffers, fetched, runs),
            Files.size(fetched),
            MergeDeadline.never());

    SavedScanFile grouped = Grouping.AS_SCANNED.apply(whole, spillArea);
    EntrySource entries = grouped.entries(buffers);
    Report report =
        ReportFolds.run(
                grouped.summary(),
                entries,
                ReportPlan.of(grouped.summary(), scan.targets(), List.of(), entries),
                budget.threads(),
                0,
                ScanListener.NONE)
            .report(grouped.summary(), new Notes());
    return new ClusterScan.Result(
        report,
        whole.summary(),
        out -> {
          Path saved = spillArea.newFile();
          SavedScanWriter.write(
              saved,
              whole.summary(),
              whole.entries(buffers),
              budget,
              FileOpener.REAL,
              ScanListener.NONE);
          Files.copy(saved, out);
        });
  }

  void unpersist() {
    if (numbered != null) {
      numbered.unpersist(false);
    }
  }

  @Override
  public void close() throws IOException {
    try (spillArea) {
      catalog.close();
    }
  }
}
