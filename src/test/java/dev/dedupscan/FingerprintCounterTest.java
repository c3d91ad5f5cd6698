package dev.dedupscan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FingerprintCounterTest {
  private static final long BUDGET = 16 << 20;

  @TempDir Path spill;

  @Test
  void countsMoreThanItsMemoryHoldsAndCleansUp() throws IOException {
    long[] keys = new Random(1).longs(1_200_000).map(high -> high >>> 1).toArray();
    try (FingerprintCounter counter = new FingerprintCounter(BUDGET, spill)) {
      counter.addAll(keys, Arrays.stream(keys).mapToInt(key -> (int) key).toArray(), keys.length);
      IntStream.range(0, keys.length / 2).parallel().forEach(i -> add(counter, keys[i]));
      counter.finish();
      long[] twice = Arrays.stream(keys, 0, keys.length / 2).sorted().toArray();
      LongStream.Builder walked = LongStream.builder();
      LongStream.Builder walkedTwice = LongStream.builder();
      counter.forEach(
          (high, low, count) -> {
            walked.add(high);
            if (count == 2 && low == (int) high) {
              walkedTwice.add(high);
            }
          });

      assertThat(counter.size()).isEqualTo(keys.length);
      assertThat(counter.spilledBytes()).isBetween(1L, 16L * keys.length * 3 / 2);
      assertThat(Arrays.equals(walked.build().toArray(), Arrays.stream(keys).sorted().toArray()))
          .isTrue();
      assertThat(Arrays.equals(walkedTwice.build().toArray(), twice)).isTrue();
    }
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void refusesCallsOutOfOrder() throws IOException {
    FingerprintCounter counter = new FingerprintCounter(BUDGET, spill);
    counter.add(1, 1);
    assertThatThrownBy(counter::size).hasMessageContaining("finish");
    counter.finish();
    assertThatThrownBy(() -> counter.add(1, 1)).hasMessageContaining("finished");
    assertThatThrownBy(() -> counter.forEach((high, low, count) -> close(counter)))
        .hasMessageContaining("inside a walk");
    counter.close();
    assertThatThrownBy(counter::size).hasMessageContaining("closed");
    assertThatThrownBy(counter::spilledBytes).hasMessageContaining("closed");
  }

  @Test
  void anInterruptedSpillIsFinalAndDoesNotBlameTheDisk() throws IOException {
    long[] keys = new Random(1).longs(1_200_000).toArray();
    try (FingerprintCounter counter = new FingerprintCounter(BUDGET, spill)) {
      Thread.currentThread().interrupt();
      Throwable failure =
          catchThrowable(() -> counter.addAll(keys, new int[keys.length], keys.length));

      assertThat(Thread.interrupted()).isTrue();
      assertThat(failure).isInstanceOf(InterruptedIOException.class);
      assertThatThrownBy(counter::finish).hasMessageContaining("failed");
    }
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void refusesATinyBudget() {
    assertThatThrownBy(() -> new FingerprintCounter(1 << 20, spill)).hasMessageContaining("16m");
  }

  private static void add(FingerprintCounter counter, long key) {
    try {
      counter.add(key, (int) key);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void close(FingerprintCounter counter) {
    try {
      counter.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
