package dev.dedupscan.internal.core.catalog;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.MergeCursor;
import dev.dedupscan.internal.core.index.RunStore;
import dev.dedupscan.internal.core.index.Tags;
import dev.dedupscan.internal.core.util.FileOpener;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Entries under other volume numbers. That is how the rows of a catalogue are put in order, dropped
 * by a rescan, and joined into volumes.
 *
 * <p>The entries of one fingerprint are sorted again. Where they are too many for the heap, they go
 * through sorted runs.
 */
public final class Retagged extends EntryCursor.Filter {
  private static final int MOST_HELD = 1 << 17;
  private static final int FAN_IN = 64;

  /** Says which new volumes get the references of each old one. Thread-safe. */
  public interface Mapping {
    int NONE = -1;

    /** Puts everything in volume 0. */
    Mapping TOTALS = old -> 0;

    /** The new volume, or {@link #NONE} to drop the references. */
    int volumeOf(int old);

    /**
     * Another old volume whose new one gets these references too, as an alias, or {@link #NONE}. It
     * may have a next one itself.
     */
    default int nextName(int old) {
      return NONE;
    }
  }

  private final Mapping mapping;
  private final RunStore.Directory home;
  private boolean started;
  private boolean more;

  /** Each is a new tag, above the place of its count. */
  private long[] keys = new long[16];

  private long[] counts = new long[16];
  private int held;
  private int next;
  private boolean inOrder;
  private @Nullable RunStore runs;
  private @Nullable EntryCursor merged;

  /**
   * References from an alias in the source are dropped, since a catalogue ties second names to
   * their file by itself.
   */
  public Retagged(EntryCursor source, Mapping mapping, RunStore.Directory home) {
    super(source);
    this.mapping = mapping;
    this.home = home;
  }

  @Override
  public boolean next() throws IOException {
    if (!started) {
      started = true;
      more = source.next();
    }
    while (merged == null ? next == held : !merged.next()) {
      if (!more) {
        return false;
      }
      gather();
    }
    if (merged == null) {
      takeHeld(this);
    } else {
      volume = merged.volume;
      alias = merged.alias;
      count = merged.count;
    }
    return true;
  }

  private void gather() throws IOException {
    if (runs != null) {
      removeRuns(runs);
    }
    takeEntryAndSizes(source);
    clear();
    do {
      keepSmaller(sizes, source.sizes);
      int to = source.alias ? Mapping.NONE : mapping.volumeOf(source.volume);
      if (to != Mapping.NONE) {
        add(Tags.ofVolume(to, false));
        for (int name = mapping.nextName(source.volume);
            name != Mapping.NONE;
            name = mapping.nextName(name)) {
          add(Tags.ofVolume(mapping.volumeOf(name), true));
        }
      }
      more = source.next();
    } while (more && source.high == high && source.low == low);
    if (runs != null) {
      merged = MergeCursor.of(spill().open(0, 0), 0);
    } else if (!inOrder) {
      Arrays.sort(keys, 0, held);
    }
  }

  private void clear() {
    held = 0;
    next = 0;
    inOrder = true;
  }

  private int tagAt(int place) {
    return (int) (keys[place] >>> Integer.SIZE);
  }

  private void add(int tag) throws IOException {
    if (held > 0 && tagAt(held - 1) == tag) {
      counts[held - 1] += source.count;
      return;
    }
    if (held == MOST_HELD) {
      spill();
    } else if (held == keys.length) {
      keys = Arrays.copyOf(keys, 2 * held);
      counts = Arrays.copyOf(counts, 2 * held);
    }
    inOrder &= held == 0 || tagAt(held - 1) < tag;
    keys[held] = (long) tag << Integer.SIZE | held;
    counts[held++] = source.count;
  }

  private void takeHeld(EntryCursor into) {
    int tag = tagAt(next);
    Tags.VOLUMES.decode(tag, into);
    for (into.count = 0; next < held && tagAt(next) == tag; next++) {
      into.count += counts[(int) keys[next]];
    }
  }

  private RunStore spill() throws IOException {
    runs =
        runs != null
            ? runs
            : new RunStore(
                List.of(new EntryShape(1, 0, Tags.VOLUMES)), home, FileOpener.REAL, FAN_IN, 0);
    Arrays.sort(keys, 0, held);
    runs.append(
        0,
        0,
        new EntryCursor(0) {
          @Override
          public boolean next() {
            boolean any = next < held;
            if (any) {
              takeHeld(this);
            }
            return any;
          }

          @Override
          public void close() {
            clear();
          }
        });
    return runs;
  }

  private void removeRuns(RunStore store) throws IOException {
    runs = null;
    if (merged != null) {
      merged.close();
      merged = null;
    }
    for (RunStore.RunFile file : store.files(0, 0)) {
      if (file != null) {
        home.retire(file.path());
      }
    }
  }

  @Override
  public void close() throws IOException {
    try (source) {
      if (runs != null) {
        removeRuns(runs);
      }
    }
  }
}
