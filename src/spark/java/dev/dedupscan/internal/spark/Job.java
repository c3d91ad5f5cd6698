package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.analysis.Request;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.model.Plan;
import dev.dedupscan.internal.scan.Budget;
import dev.dedupscan.internal.source.NameRules;
import dev.dedupscan.internal.source.VolumeMode;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import org.apache.spark.util.SerializableConfiguration;

/**
 * What every task needs to know.
 *
 * @param ownFiles the {@link Item#uri} of each file that the job will write
 * @param attempts how often Spark tries a task before it gives up
 * @param budget the memory and threads of one task
 */
record Job(
    List<Root> roots,
    Filter filter,
    List<URI> ownFiles,
    VolumeMode volumes,
    Request request,
    Plan plan,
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

  /** How far a read runs past its range, to finish a block whose size does not divide it. */
  int overlap() {
    int most = 0;
    for (Cut cut : plan.cuts()) {
      most = Math.max(most, Integer.bitCount(cut.blockSize()) == 1 ? 0 : cut.blockSize());
    }
    return most;
  }

  String nameOf(Found found) {
    return roots.get(found.root()).name(found.below());
  }
}
