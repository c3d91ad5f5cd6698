package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.ScanPlan;
import dev.dedupscan.internal.run.engine.Budget;
import dev.dedupscan.internal.source.walk.VolumeMode;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import org.apache.spark.util.SerializableConfiguration;

/**
 * What every task needs to know.
 *
 * @param ownFiles the {@link FileEntry#uri} of each file that the job will write
 * @param attempts how often Spark tries a task before it gives up
 * @param budget the memory and threads of one task
 */
record ClusterConfig(
    List<ScanArgument> roots,
    Filter filter,
    List<URI> ownFiles,
    VolumeMode volumes,
    Request request,
    ScanPlan plan,
    String label,
    Budget budget,
    int attempts,
    SerializableConfiguration hadoop)
    implements Serializable {

  /** What the listing leaves out. */
  record Filter(List<String> excludes, long minSize, boolean skipNothing) implements Serializable {
    NameRules nameRules() {
      return new NameRules(excludes, skipNothing);
    }
  }

  String nameOf(ListedPath found) {
    return roots.get(found.root()).name(found.below());
  }
}
