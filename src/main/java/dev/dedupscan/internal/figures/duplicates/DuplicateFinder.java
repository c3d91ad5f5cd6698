package dev.dedupscan.internal.figures.duplicates;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.math.LongMath;
import com.google.common.primitives.ImmutableIntArray;
import dev.dedupscan.internal.core.catalog.Catalog;
import dev.dedupscan.internal.core.catalog.FileRow;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.index.SpillingIndex;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.ScanSummary;
import dev.dedupscan.internal.core.util.FileOpener;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.core.util.Threads;
import dev.dedupscan.internal.figures.fold.ReportParts;
import dev.dedupscan.report.DuplicateOptions;
import dev.dedupscan.report.Duplicates;
import dev.dedupscan.report.Report;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Works out the {@link Duplicates} of a scan that has catalogues. It needs a few bits of heap for
 * each row, and sorts all else on disk.
 */
public final class DuplicateFinder {
  private static final long SORT_BYTES = 16L * Sizes.MIB;
  private static final long LEAST_INDEX_BYTES = 8L * Sizes.MIB;
  private static final Comparator<Copies.Group> LARGEST_FIRST =
      Comparator.<Copies.Group>comparingLong(group -> -group.savedBytes())
          .thenComparingInt(Copies.Group::keep);

  private final ScanSummary scan;
  private final DuplicateOptions options;
  private final RunStore.Directory home;
  private final RowTree tree;

  /** The files that are identical to another. */
  private final BitSet copied = new BitSet();

  private long identicalFileBytes;

  /**
   * Takes the rows of all catalogues, numbered in a row. {@code content} is null unless it is a
   * file that can be compared.
   */
  private interface Visitor {
    void visit(int number, FileRow row, Copies.@Nullable Content content) throws IOException;
  }

  public DuplicateFinder(ScanSummary scan, DuplicateOptions options, RunStore.Directory home)
      throws IOException {
    this.scan = scan;
    this.options = options;
    this.home = home;
    tree = new RowTree(home::newFile, scan.volumeCount());
  }

  /** {@code spareBytes} is the part of the budget that nothing else is using. */
  public Duplicates find(EntrySource entries, Budget budget, long spareBytes, ScanListener listener)
      throws IOException {
    Largest<Copies.Group> fileGroups = new Largest<>(options.top(), LARGEST_FIRST);
    Largest<Copies.Group> folderGroups = new Largest<>(options.top(), LARGEST_FIRST);
    List<FolderSums.Open> largest;
    try (Copies files = new Copies(home::newFile, SORT_BYTES);
        Copies folders = new Copies(home::newFile, SORT_BYTES)) {
      groupFiles(files);
      largest = groupFolders(folders, files.seenAgain);
      files.forEach(group -> list(group, fileGroups));
      folders.forEach(group -> list(group, folderGroups));
      tree.spare.or(files.seenAgain);
    }
    List<PairFinder.Pair> pairs;
    try (SpillingIndex hints =
        new SpillingIndex(
            budget.newRunStore(List.of(EntryShape.BARE), home, FileOpener.REAL),
            Math.max(LEAST_INDEX_BYTES, spareBytes / 2))) {
      pairs =
          new PairFinder(tree, options)
              .find(entries, scan.recording().digestCut(), hints, listener);
    }
    return named(folderGroups, fileGroups, pairs, largest);
  }

  private void groupFiles(Copies files) throws IOException {
    forEachRow(
        (number, row, content) -> {
          if (content != null && row.size > 0) {
            files.add(number, row.place.isMember(), content);
          }
        },
        () -> {});
    files.forEach(
        group -> {
          tree.markSpare(group);
          group.rows().forEach(copied::set);
          identicalFileBytes =
              LongMath.saturatedAdd(
                  identicalFileBytes,
                  LongMath.saturatedMultiply(group.bytes(), group.rows().length() - 1L));
        });
  }

  /** Returns the largest folders, in the order of their rows. */
  private List<FolderSums.Open> groupFolders(Copies folders, BitSet seenAgain) throws IOException {
    FolderSums sums = new FolderSums(tree, folders, options.depth());
    forEachRow(
        (number, row, content) ->
            sums.add(number, row, seenAgain.get(number) ? null : content, copied.get(number)),
        sums::endAll);
    folders.forEach(tree::markSpare);
    tree.markInSpare();
    return sums.largest.list().stream()
        .sorted(Comparator.comparingInt(folder -> folder.row))
        .toList();
  }

  private void forEachRow(Visitor visitor, Threads.Task afterEach) throws IOException {
    int first = 0;
    for (Catalog catalog : scan.catalogs()) {
      int offset = first;
      long basis = SplitMix.of(catalog.basis().digestCut());
      catalog.forEach(
          (number, row) -> {
            if (row.kind != FileRow.Kind.OWN_BYTES) {
              visitor.visit(offset + number, row, contentOf(offset + number, row, basis));
            }
          });
      afterEach.run();
      first += catalog.rows();
    }
  }

  /**
   * Two rows with the same inode and times may be one file, so they are never taken for copies.
   * Between two scans, the time of change may have moved.
   */
  private Copies.@Nullable Content contentOf(int number, FileRow row, long basis) {
    long identity =
        row.inode == 0
            ? number
            : SplitMix.of(
                SplitMix.of(row.inode, row.modifiedNanos),
                scan.scans().size() == 1 ? row.changedNanos : 0);
    return row.comparable && row.whole && row.sinceFirstName == 0
        ? new Copies.Content(row.digestHigh + basis, row.digestLow, row.size, identity, row.extents)
        : null;
  }

  /** A group is left out if deleting the spare folders would leave only one of it. */
  private void list(Copies.Group group, Largest<Copies.Group> listed) {
    if (group.bytes() >= options.minSize()
        && group.rows().stream().filter(row -> !tree.inSpare.get(row)).count() > 1) {
      listed.add(group);
    }
  }

  private Duplicates named(
      Largest<Copies.Group> folders,
      Largest<Copies.Group> files,
      List<PairFinder.Pair> pairs,
      List<FolderSums.Open> largest)
      throws IOException {
    List<Copies.Group> folderGroups = folders.list();
    List<Copies.Group> fileGroups = files.list();
    int[] largestRows = largest.stream().mapToInt(folder -> folder.row).toArray();
    BitSet wanted = new BitSet();
    Iterables.concat(folderGroups, fileGroups).forEach(group -> group.rows().forEach(wanted::set));
    pairs.forEach(pair -> IntStream.of(pair.one(), pair.other()).forEach(wanted::set));
    IntStream.of(largestRows).forEach(wanted::set);
    RowNames names = new RowNames(scan, wanted);
    Function<Copies.Group, Duplicates.Group> naming =
        group ->
            new Duplicates.Group(
                group.bytes(),
                group.savedBytes(),
                names.sorted(group.rows()),
                names.of(group.keep()),
                names.sorted(group.reflinked()));
    return new Duplicates(
        report(),
        identicalFileBytes,
        Collections.unmodifiableList(Lists.transform(folderGroups, naming::apply)),
        Collections.unmodifiableList(Lists.transform(fileGroups, naming::apply)),
        pairs.stream()
            .map(
                pair ->
                    new Duplicates.Overlap(
                        names.sorted(ImmutableIntArray.of(pair.one(), pair.other())),
                        tree.folders.get(pair.one()),
                        pair.bytes()))
            .toList(),
        folders.dropped,
        files.dropped,
        largest.stream()
            .map(
                folder ->
                    new Duplicates.Folder(
                        names.of(folder.row),
                        Math.max(-1, Arrays.binarySearch(largestRows, tree.parentOf(folder.row))),
                        folder.bytes,
                        folder.duplicateBytes))
            .toList());
  }

  private Report report() {
    Notes notes = new Notes();
    if (scan.catalogs().stream().map(catalog -> catalog.basis().digestCut()).distinct().count()
        > 1) {
      notes.add(
          NoteKind.OPTIONS_DIFFER,
          "The scans differ in their first block size or target, so identical files are found within each but not between them. Scan them with the same -b.");
    }
    return new ReportParts(notes).report(scan, false);
  }
}
