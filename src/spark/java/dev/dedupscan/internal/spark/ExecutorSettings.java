package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.util.Sizes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;

/** What the Spark settings say about the place where a task runs. */
final class ExecutorSettings {
  static final long MIN_TASK_BYTES = 32 * Sizes.MIB;

  private static final Pattern LOCAL_FAILURES = Pattern.compile("local\\[.*,\\s*(\\d+)\\s*]");

  private final SparkConf conf;

  ExecutorSettings(SparkConf conf) {
    this.conf = conf;
  }

  int threadsPerTask() {
    return conf.getInt("spark.task.cpus", 1);
  }

  /** How often a task is tried. Local mode takes that from the master's name. */
  int attempts() {
    Matcher failures = LOCAL_FAILURES.matcher(master());
    if (failures.matches()) {
      return Integer.parseInt(failures.group(1));
    }
    return isLocal() ? 1 : conf.getInt("spark.task.maxFailures", 4);
  }

  /**
   * A task's part of half the executor's overhead memory, which is what YARN and Kubernetes allow
   * beside the heap. The JVM itself needs the other half.
   *
   * @param localCores the cores of the one executor in local mode
   */
  long bytesPerTask(int localCores) {
    if (master().startsWith("spark://") && !conf.contains("spark.executor.cores")) {
      // Such an executor takes all the cores of its worker, however many those are.
      return MIN_TASK_BYTES;
    }
    int cores = isLocal() ? localCores : conf.getInt("spark.executor.cores", 1);
    long share = overheadBytes() / 2 / Math.max(1, cores / threadsPerTask());
    return Math.max(MIN_TASK_BYTES, share & -Sizes.MIB);
  }

  private long overheadBytes() {
    if (conf.contains("spark.executor.memoryOverhead")) {
      return bytes("spark.executor.memoryOverhead", "0");
    }
    double factor = conf.getDouble("spark.executor.memoryOverheadFactor", 0.1);
    return Math.max(
        bytes("spark.executor.minMemoryOverhead", "384m"),
        (long) (factor * bytes("spark.executor.memory", "1g")));
  }

  private long bytes(String key, String otherwise) {
    return conf.getSizeAsMb(key, otherwise) * Sizes.MIB;
  }

  private boolean isLocal() {
    return master().equals("local") || master().startsWith("local[");
  }

  private String master() {
    return conf.get("spark.master", "");
  }
}
