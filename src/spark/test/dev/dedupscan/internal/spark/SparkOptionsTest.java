package dev.dedupscan.internal.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.run.session.ScanConfig;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is settled without a cluster. */
class SparkOptionsTest {
  private static final long MIB = 1 << 20;

  private static Ran run(Object... args) {
    return Ran.onSpark(
        () -> {
          throw new AssertionError("Spark was started");
        },
        args);
  }

  @ParameterizedTest
  @CsvSource({
    "--checkpoint dir, --checkpoint does not apply on Spark",
    "--THREADS=4, --threads does not apply on Spark; set spark.task.cpus",
    "--spot-check, --spot-check does not apply",
    "--direct, --direct does not apply",
    "-x, --one-file-system does not apply",
    "-b 3, --block-size",
    "-f yaml, --format",
    "--task-size 4, write 4g",
    "--fill 5, --fill",
    "--exclude [a, not a glob",
    "--volumes files --fast, need an exact scan"
  })
  void refusesByName(String options, String words) {
    Ran ran = run("scan", options, "hdfs:///data");
    assertThat(ran.err()).contains(words);
    assertThat(ran.code()).isEqualTo(2);
  }

  @Test
  void helpListsOnlyWhatWorks() {
    assertThat(run("scan", "--help").out())
        .contains("--task-size")
        .doesNotContain("--checkpoint", "--spot-check");
    assertThat(run().code()).isEqualTo(2);
    assertThat(run("scan").err()).contains("nothing to scan");
  }

  @ParameterizedTest
  @CsvSource({
    "yarn, '', 192, 4",
    "yarn, executor.cores=4 executor.memoryOverhead=2g, 256, 4",
    "yarn, executor.cores=4 task.cpus=2 executor.memoryOverhead=2048 task.maxFailures=7, 512, 7",
    "yarn, executor.cores=2 executor.memory=10g, 256, 4",
    "yarn, executor.cores=64, 32, 4",
    "spark://127.0.0.1:7077, executor.memoryOverhead=8g, 32, 4",
    "local[*], task.maxFailures=7, 48, 1",
    "'local[4, 3]', '', 48, 3"
  })
  void readsMemoryAndAttemptsFromSparksSettings(
      String master, String settings, long mebibytes, int attempts) {
    SparkConf conf = new SparkConf(false).setMaster(master);
    Splitter.on(' ')
        .omitEmptyStrings()
        .withKeyValueSeparator('=')
        .split(settings)
        .forEach((key, value) -> conf.set("spark." + key, value));
    assertThat(new ExecutorSettings(conf).bytesPerTask(4)).isEqualTo(mebibytes * MIB);
    assertThat(new ExecutorSettings(conf).attempts()).isEqualTo(attempts);
  }

  @Test
  void tasksGrowWithTheLakeUpToALimit() {
    Recording recording = ScanConfig.of(new ScanOptions()).recording();
    assertThat(TaskSplitter.of(recording, 0, 8, null).tasks()).isEqualTo(1);
    assertThat(TaskSplitter.of(recording, 100 * MIB, 8, null).tasks()).isEqualTo(2);
    assertThat(TaskSplitter.of(recording, 10_000 * MIB, 8, null))
        .isEqualTo(new TaskSplitter(8, 64 * MIB));
    assertThat(TaskSplitter.of(recording, 1L << 50, 1024, null))
        .isEqualTo(new TaskSplitter(65_536, 128 * MIB));
  }
}
