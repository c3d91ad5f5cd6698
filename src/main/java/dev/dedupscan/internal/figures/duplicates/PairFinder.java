package dev.dedupscan.internal.figures.duplicates;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.ShardedMap;
import dev.dedupscan.internal.core.index.SpillingIndex;
import dev.dedupscan.internal.core.model.ProgressCounter;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.report.DuplicateOptions;
import dev.dedupscan.report.Progress;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Finds the pairs of files and of folders that share most. A first pass over the blocks picks
 * candidates, and a second counts what those share exactly.
 *
 * <p>Folders are compared with those beside them. Each of a pair is then narrowed to the lowest
 * folder that holds all that it shares. With a depth, all folders at that depth are compared as
 * they are.
 */
final class PairFinder {
  /**
   * A block with more holders than this is a hint only for those that are next to each other, or
   * its pairs would be too many.
   */
  private static final int MOST_FOR_ALL_PAIRS = 16;

  private static final int MOST_LISTED = 10_000;
  private static final Comparator<Pair> MOST_SHARED_FIRST =
      Comparator.<Pair>comparingLong(pair -> -pair.bytes)
          .thenComparingInt(pair -> pair.one)
          .thenComparingInt(pair -> pair.other);

  private final RowTree tree;
  private final DuplicateOptions options;

  /** Two rows, of which {@code one} is the lower. */
  record Pair(int one, int other, long bytes) {}

  /** The first and last row below a candidate that hold some of the blocks. */
  private record Span(int first, int last) {
    Span with(Span more) {
      return new Span(Math.min(first, more.first), Math.max(last, more.last));
    }
  }

  private static final class Shared {
    final Pair pair;
    long bytes;
    Span inOne = new Span(Integer.MAX_VALUE, 0);
    Span inOther = inOne;

    Shared(Pair pair) {
      this.pair = pair;
    }
  }

  PairFinder(RowTree tree, DuplicateOptions options) {
    this.tree = tree;
    this.options = options;
  }

  /** {@code hints} is an empty index, in which the first pass sums up pairs. */
  List<Pair> find(EntrySource entries, int stream, SpillingIndex hints, ScanListener listener)
      throws IOException {
    ProgressCounter progress =
        new ProgressCounter(Progress.Phase.MERGING, 2L * EntryShape.SHARDS, listener);
    OwnerSets.read(
        entries,
        stream,
        progress,
        (rows, bytes) -> {
          for (long pair : pairsOf(rows)) {
            hints.add(
                0,
                SplitMix.of(0, pair) << Integer.SIZE | pair >>> Integer.SIZE,
                (int) pair,
                0,
                bytes,
                1,
                ShardedMap.NO_SIZES);
          }
        });
    int listed = Math.min(MOST_LISTED, options.top());
    ListMultimap<Integer, Shared> byFirst = ArrayListMultimap.create();
    BitSet wanted = new BitSet();
    for (Pair pair : candidates(hints, 4 * listed + 256)) {
      byFirst.put(pair.one, new Shared(pair));
      wanted.set(pair.one);
      wanted.set(pair.other);
    }
    if (!wanted.isEmpty()) {
      OwnerSets.read(
          entries, stream, progress, (rows, bytes) -> count(rows, bytes, wanted, byFirst));
    }
    return byFirst.values().stream()
        .flatMap(this::narrowed)
        .filter(pair -> pair.bytes >= options.minSize())
        .sorted(MOST_SHARED_FIRST)
        .limit(listed)
        .toList();
  }

  /** Each has the lower row in its upper half. */
  private long[] pairsOf(int[] rows) {
    LongStream files = pairsAmong(IntStream.of(rows).filter(row -> !tree.spare.get(row)).toArray());
    LongStream folders =
        options.depth() == null
            ? pairsAmong(rows)
                .flatMap(pair -> foldersAround((int) (pair >>> Integer.SIZE), (int) pair))
                .distinct()
            : pairsAmong(
                IntStream.of(rows)
                    .map(this::folderAtDepth)
                    .filter(row -> row != RowTree.TOP && !tree.isSpareOrInSpare(row))
                    .distinct()
                    .toArray());
    return LongStream.concat(files, folders).toArray();
  }

  private static LongStream pairsAmong(int[] rows) {
    LongStream.Builder pairs = LongStream.builder();
    int reach = rows.length <= MOST_FOR_ALL_PAIRS ? rows.length : 1;
    for (int at = 0; at < rows.length; at++) {
      for (int later = at + 1; later < rows.length && later <= at + reach; later++) {
        pairs.add((long) rows[at] << Integer.SIZE | rows[later]);
      }
    }
    return pairs.build();
  }

  /** The two folders beside each other that hold two files, if there are such. */
  private LongStream foldersAround(int first, int second) {
    int common = tree.commonOf(first, second);
    int one = tree.stepTowards(first, common);
    int other = tree.stepTowards(second, common);
    return one == first
            || other == second
            || tree.isSpareOrInSpare(one)
            || tree.isSpareOrInSpare(other)
        ? LongStream.empty()
        : LongStream.of((long) one << Integer.SIZE | other);
  }

  private int folderAtDepth(int file) {
    int row = file;
    while (row != RowTree.TOP && !tree.atDepth.get(row)) {
      row = tree.parentOf(row);
    }
    return row;
  }

  private Iterable<Pair> candidates(SpillingIndex hints, int most) throws IOException {
    Largest<Pair> files = new Largest<>(most, MOST_SHARED_FIRST);
    Largest<Pair> folders = new Largest<>(most, MOST_SHARED_FIRST);
    for (int shard = 0; shard < EntryShape.SHARDS; shard++) {
      try (EntryCursor hint = hints.open(0, shard)) {
        while (hint.next()) {
          (tree.folders.get(hint.low) ? folders : files)
              .add(new Pair((int) hint.high, hint.low, hint.count));
        }
      }
    }
    return Iterables.concat(files.list(), folders.list());
  }

  private void count(int[] rows, long bytes, BitSet wanted, ListMultimap<Integer, Shared> byFirst) {
    Map<Integer, Span> holders = new HashMap<>();
    for (int file : rows) {
      for (int row = file; row != RowTree.TOP; row = tree.parentOf(row)) {
        if (wanted.get(row)) {
          holders.merge(row, new Span(file, file), Span::with);
        }
      }
    }
    holders.forEach(
        (row, inOne) -> {
          for (Shared shared : byFirst.get(row)) {
            Span inOther = holders.get(shared.pair.other);
            if (inOther != null) {
              shared.bytes += bytes;
              shared.inOne = shared.inOne.with(inOne);
              shared.inOther = shared.inOther.with(inOther);
            }
          }
        });
  }

  /**
   * Nothing is left of two folders if two files or identical folders in them explain all that they
   * share.
   */
  private Stream<Pair> narrowed(Shared shared) {
    if (!tree.folders.get(shared.pair.one) || options.depth() != null) {
      return Stream.of(new Pair(shared.pair.one, shared.pair.other, shared.bytes));
    }
    int one = tree.commonOf(shared.inOne.first, shared.inOne.last);
    int other = tree.commonOf(shared.inOther.first, shared.inOther.last);
    if (!tree.folders.get(one) && !tree.folders.get(other)) {
      return Stream.empty();
    }
    Pair pair =
        new Pair(
            tree.folders.get(one) ? one : tree.parentOf(one),
            tree.folders.get(other) ? other : tree.parentOf(other),
            shared.bytes);
    return tree.isSpareOrInSpare(pair.one) || tree.isSpareOrInSpare(pair.other)
        ? Stream.empty()
        : Stream.of(pair);
  }
}
