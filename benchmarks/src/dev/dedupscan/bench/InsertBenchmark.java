package dev.dedupscan.bench;

import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Timeout;
import org.openjdk.jmh.annotations.Warmup;

/** Fills an empty map, growth and any final merge included. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 2)
@Timeout(time = 2, timeUnit = TimeUnit.HOURS)
@Fork(
    value = 1,
    jvmArgs = {"-XX:+UseParallelGC", "-XX:InitialRAMPercentage=60", "-XX:MaxRAMPercentage=60"})
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class InsertBenchmark {
  @Param({"trie", "trie-single", "spilling", "chm", "rocksdb"})
  String map;

  @Param({"1M", "10M"})
  String keys;

  @Param({"0", "90", "hot"})
  String duplicates;

  @Param({"1", "2", "8", "32"})
  int threads;

  /** The spilling counter's budget. */
  @Param("64m")
  String memory;

  private Workload workload;
  private CountingMap counts;

  @Setup(Level.Iteration)
  public void open() throws IOException {
    workload = Workload.of(keys, duplicates, threads);
    counts = CountingMap.named(map, Sizes.parse(memory));
  }

  @Benchmark
  public CountingMap insert() throws IOException {
    long start = System.nanoTime();
    double[] tenths = workload.fill(counts);
    counts.finish();
    Gauges.set("rate", workload.adds() * 1e3 / (System.nanoTime() - start), "M/s");
    Gauges.set("lastTenthOverFirst", tenths[0] / tenths[tenths.length - 1], "x");
    return counts;
  }

  @TearDown(Level.Iteration)
  public void close() throws IOException {
    Gauges.markOversubscribed(threads);
    if (workload.distinct() > 1) {
      Gauges.set("size", (double) counts.bytes() / workload.distinct(), "B/entry");
    }
    counts.close();
  }
}
