package dev.dedupscan.internal.session;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.index.SpillArea;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.spi.ScanListener;
import java.io.IOException;

/** The size of the inputs that a walk has found, and the most that their index could spill. */
final class InputSize {
  /** A fingerprint less what shard and order imply, a small count, and frame headers. */
  private static final int KEY_BITS_ON_DISK = 96;

  /** The emptiest that leaves get, just after they have grown. */
  private static final double LEAST_LOAD = 0.68;

  long files;
  long bytes;
  long streams;
  private double indexedFiles;
  private double indexedBytes;

  void add(FoundFile file) {
    boolean stream = file.info.type() == FileInfo.Type.PIPE;
    long size = stream ? 0 : file.size();
    indexedFiles++;
    indexedBytes += (double) size;
    if (!file.alias) {
      files++;
      bytes = bytes + size < 0 ? Long.MAX_VALUE : bytes + size;
      streams += stream ? 1 : 0;
    }
  }

  /** What would be written if every block were distinct. A checkpoint writes all entries. */
  long worstCaseSpill(ScanConfig config) {
    ScanPlan plan = config.plan();
    double inMemory = 0;
    double onDisk = 0;
    for (ScanPlan.EntryStream stream : plan.streams()) {
      EntryShape shape = stream.shape();
      long oneIn =
          stream.holdsPositions() ? 1L << plan.sampling().positionLevel() : plan.sampling().index();
      double entries = (indexedBytes / shape.blockSize() + indexedFiles) / oneIn;
      int sizeBits = Integer.SIZE - Integer.numberOfLeadingZeros(shape.maxSize());
      int bits =
          KEY_BITS_ON_DISK
              + sizeBits * (1 + shape.codecs())
              + (shape.tagged() ? EntryShape.TAG_BITS : 0);
      onDisk += entries * bits / Byte.SIZE;
      inMemory += entries * shape.slotBytes() / LEAST_LOAD;
    }
    boolean fits =
        inMemory <= config.budget().indexBytes() && config.schedule().checkpoint() == null;
    return fits ? 0 : (long) onDisk;
  }

  void warnIfSpillMayNotFit(ScanConfig config, Workspace workspace, ScanListener listener)
      throws IOException {
    long worst =
        worstCaseSpill(config) - (workspace.resumed == null ? 0 : workspace.resumed.spilledBytes());
    long free = worst <= 0 ? 0 : SpillArea.usableBytes(workspace.runDirectories);
    if (worst > free) {
      listener.onWarning(
          Strings.lenientFormat(
              "If no block repeats, the index will spill %s, and %s has room for %s. To be safe, %s or"
                  + " use --index-sample.",
              Sizes.format(worst),
              String.join(" with ", Lists.transform(workspace.runDirectories, PathNames::name)),
              Sizes.format(free),
              workspace.checkpoint == null
                  ? "add a --spill-dir, raise --memory"
                  : "put the --checkpoint on a larger disk"));
    }
  }
}
