package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.History;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.scratch.ScratchSpace;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.core.util.Clock;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.image.ImageCandidates;
import dev.dedupscan.internal.source.storage.Storage;
import dev.dedupscan.internal.source.walk.Volumes;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.util.SerializableConfiguration;

/**
 * What every task needs to know.
 *
 * @param options their paths are the real ones of the roots
 * @param attempts how often Spark tries a task before it gives up
 * @param budget the memory and threads of one task
 */
record ClusterConfig(
    List<ScanArgument> roots,
    ScanOptions options,
    Recording recording,
    String label,
    long startedMillis,
    Budget budget,
    int attempts,
    SerializableConfiguration hadoop)
    implements Serializable {

  /** The rule for volumes, without any names yet. */
  Volumes volumes() {
    return new Volumes(options.get(Options.VOLUMES), new VolumeNames(), startedMillis);
  }

  HadoopStorage storage(Findings findings) {
    return new HadoopStorage(hadoop.value(), findings);
  }

  /** What the code for disk images needs, on the driver or in a task. */
  WalkContext context(Storage storage, Findings findings, ScratchSpace scratch, int readers) {
    FileAccess access = new FileAccess(options, findings, storage);
    return new WalkContext(
        options,
        access,
        findings,
        volumes(),
        readers,
        scratch,
        History.NONE,
        () -> false,
        Clock.SYSTEM);
  }

  /** Whether a listed file could be an image, or a base or extent of one. */
  boolean couldBePart(ListedPath file) {
    return options.decodesImages()
        && ImageCandidates.couldBePart(file.real(this).name(), file.info());
  }

  /** Whether it was listed only because it could have been part of an image. */
  boolean isTooSmall(ListedPath file) {
    return file.disk() == null && file.size() < options.get(Options.MIN_SIZE);
  }
}
