package dev.dedupscan.bench;

import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Looks keys up in a full map, in random order; half are present. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 1, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(
    value = 1,
    jvmArgs = {"-XX:+UseParallelGC", "-XX:InitialRAMPercentage=60", "-XX:MaxRAMPercentage=60"})
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class LookupBenchmark {
  private static final int LOOKUPS = 2_000_000;

  @Param({"trie", "chm", "rocksdb"})
  String map;

  @Param({"1M", "10M"})
  String keys;

  @Param({"1", "2", "8", "32"})
  int threads;

  private Workload workload;
  private CountingMap counts;

  @Setup
  public void fill() throws IOException {
    workload = Workload.of(keys, "0", threads);
    counts = CountingMap.named(map, 0);
    workload.fill(counts);
    counts.finish();
  }

  @Benchmark
  @OperationsPerInvocation(LOOKUPS)
  public long lookUp() throws IOException {
    Gauges.markOversubscribed(threads);
    return workload.lookUp(counts, LOOKUPS);
  }

  @TearDown
  public void close() throws IOException {
    counts.close();
  }
}
