package dev.dedupscan.bench;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/**
 * Adds figures other than time to JMH's results. JMH makes its profilers itself, hence the static.
 */
public final class Gauges implements InternalProfiler {
  private static final Map<String, ScalarResult> PENDING = new ConcurrentHashMap<>();

  static void set(String name, double value, String unit) {
    PENDING.put(name, new ScalarResult(name, value, unit, AggregationPolicy.AVG));
  }

  /** Marks a run whose threads had to take turns. */
  static void markOversubscribed(int threads) {
    int cores = Runtime.getRuntime().availableProcessors();
    if (threads > cores) {
      set("MORE_THREADS_THAN_CORES", (double) threads / cores, "threads/core");
    }
  }

  @Override
  public String getDescription() {
    return "rates and bytes an entry";
  }

  @Override
  public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
    PENDING.clear();
  }

  @Override
  public List<ScalarResult> afterIteration(
      BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
    return List.copyOf(PENDING.values());
  }
}
