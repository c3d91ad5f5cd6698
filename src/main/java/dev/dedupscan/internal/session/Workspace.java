package dev.dedupscan.internal.session;

import dev.dedupscan.internal.checkpoint.Checkpoint;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.RunStore;
import dev.dedupscan.internal.index.SpillArea;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.model.VolumeNames;
import dev.dedupscan.internal.settings.ScanConfig;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.Origin;
import dev.dedupscan.spi.ScanListener;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a scan keeps its state in: the index, spill directories and checkpoint. */
final class Workspace implements Closeable {
  final @Nullable Checkpoint checkpoint;
  final SpillingIndex index;

  /** The findings of the readers, which a checkpoint saves. */
  final Findings read;

  final VolumeNames volumes = new VolumeNames();

  /** The scan as the last checkpoint left it, if this run resumes one. */
  final @Nullable Origin resumed;

  private final SpillArea spillArea;
  private final List<Path> runDirectories;

  /** Takes over {@code spillArea} if it returns. */
  Workspace(ScanConfig config, SpillArea spillArea, ScanListener listener) throws IOException {
    Path named = config.schedule().checkpoint();
    this.spillArea = spillArea;
    spillArea.clearAbandoned(listener::onWarning);
    runDirectories = named == null ? spillArea.parents() : List.of(named);
    checkpoint =
        named == null
            ? null
            : new Checkpoint(named, config.decidingSettings(), config.disk(), spillArea::newFile);
    RunStore store =
        config
            .budget()
            .newRunStore(config.plan(), checkpoint == null ? spillArea : checkpoint, config.disk());
    read = new Findings(listener::onWarning);
    try {
      resumed = checkpoint == null ? null : checkpoint.restore(store, read, volumes);
      if (resumed != null) {
        announce(resumed, config, listener);
      }
    } catch (IOException | RuntimeException e) {
      Objects.requireNonNull(checkpoint).close();
      throw e;
    }
    index = new SpillingIndex(store, config.budget().indexBytes());
  }

  private void announce(Origin earlier, ScanConfig config, ScanListener listener) {
    listener.onWarning(
        "Resuming from the checkpoint, after " + Sizes.format(earlier.bytes()) + ".");
    if (!earlier.codecVersions().equals(config.plan().codecVersions())) {
      read.note(
          "The scan began with other codec versions, "
              + earlier.codecVersions()
              + ". Where both sized a block, the smaller size is kept.");
    }
  }

  List<Path> runDirectories() {
    return runDirectories;
  }

  long spilledEarlier() {
    return resumed == null ? 0 : resumed.spilledBytes();
  }

  @Override
  public void close() throws IOException {
    try (spillArea;
        checkpoint) {
      index.close();
    }
  }
}
