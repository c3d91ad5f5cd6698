package dev.dedupscan.internal.figures.duplicates;

import com.google.common.primitives.Bytes;
import dev.dedupscan.internal.core.catalog.FilePlace;
import dev.dedupscan.internal.core.catalog.FileRow;
import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Sums up the folders of a catalogue in one pass. Two folders are identical if they hold identical
 * files under the same relative names. A folder is compared only if every entry below it is a
 * folder or a whole file under its first name.
 */
final class FolderSums {
  private static final int LARGEST = 3000;

  private final RowTree tree;
  private final Copies copies;
  private final @Nullable Integer depth;
  private final Deque<Open> open = new ArrayDeque<>();
  final Largest<Open> largest =
      new Largest<>(
          LARGEST,
          Comparator.<Open>comparingLong(folder -> -folder.bytes)
              .thenComparingInt(folder -> folder.row));

  /** A folder, with the sums of what has been found in it so far. */
  static final class Open {
    final int row;
    final FilePlace place;
    long bytes;
    long duplicateBytes;
    private long entriesLeft;
    private boolean comparable;
    private long digestHigh;
    private long digestLow;
    private long extents;
    private boolean allReflinked = true;

    private Open(int row, FileRow folder) {
      this.row = row;
      place = folder.place;
      entriesLeft = folder.size;
      comparable = folder.kind == FileRow.Kind.FOLDER;
    }

    private void add(FilePlace entry, Copies.Content content) {
      byte[] path = entry.path();
      byte[] name =
          Arrays.copyOfRange(path, Bytes.lastIndexOf(path, PathNames.SEPARATOR) + 1, path.length);
      long high =
          SplitMix.of(SplitMix.of(content.digestHigh(), content.digestLow()), content.bytes());
      digestHigh += PathHash.append(high, name);
      digestLow += PathHash.append(SplitMix.of(content.digestLow(), high), name);
      extents += content.extents();
      allReflinked &= content.extents() != 0 || content.bytes() == 0;
    }
  }

  FolderSums(RowTree tree, Copies copies, @Nullable Integer depth) {
    this.tree = tree;
    this.copies = copies;
    this.depth = depth;
  }

  /**
   * Takes the next row.
   *
   * @param content null for a file that cannot be compared
   * @param hasCopy whether it is a file that is identical to another
   */
  void add(int number, FileRow row, Copies.@Nullable Content content, boolean hasCopy)
      throws IOException {
    while (!open.isEmpty() && !row.place.isBelow(open.getFirst().place)) {
      end();
    }
    Open parent = open.peek();
    tree.setParent(number, parent == null ? RowTree.TOP : parent.row);
    if (parent != null) {
      parent.entriesLeft--;
    }
    if (row.holdsOthers()) {
      tree.folders.set(number);
      tree.atDepth.set(number, depth != null && open.size() == depth);
      open.push(new Open(number, row));
    } else if (parent != null) {
      long bytes = row.sinceFirstName > 0 || row.kind == FileRow.Kind.BASE ? 0 : row.size;
      parent.bytes += bytes;
      parent.duplicateBytes += hasCopy ? bytes : 0;
      parent.comparable &= content != null;
      if (content != null) {
        parent.add(row.place, content);
      }
    }
  }

  /** Call it at the end of each catalogue. */
  void endAll() throws IOException {
    while (!open.isEmpty()) {
      end();
    }
  }

  private void end() throws IOException {
    Open folder = open.pop();
    folder.comparable &= folder.entriesLeft == 0;
    Copies.Content content =
        new Copies.Content(
            folder.digestHigh,
            folder.digestLow,
            folder.bytes,
            folder.row,
            folder.allReflinked ? folder.extents : 0);
    if (folder.bytes > 0) {
      largest.add(folder);
    }
    if (folder.comparable && folder.bytes > 0) {
      copies.add(folder.row, false, content);
    }
    Open parent = open.peek();
    if (parent != null) {
      parent.bytes += folder.bytes;
      parent.duplicateBytes += folder.duplicateBytes;
      parent.comparable &= folder.comparable;
      // A folder without any file adds nothing.
      if (folder.digestHigh != 0) {
        parent.add(folder.place, content);
      }
    }
  }
}
