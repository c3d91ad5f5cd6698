package dev.dedupscan.internal.source.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.testing.FaultyStorage;
import dev.dedupscan.testing.TestClock;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class StorageWatchTest {
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final TestClock clock = new TestClock();
  private final AtomicInteger calls = new AtomicInteger();

  private void failWith(StorageWatch watch, int number) {
    calls.set(0);
    assertThatThrownBy(
            () ->
                watch.retry(
                    () -> Location.parse("f"),
                    () -> {
                      calls.incrementAndGet();
                      throw FaultyStorage.error(number);
                    }))
        .isInstanceOf(SystemError.class);
  }

  @Test
  void aLastingFaultIsWaitedForOnlyOnce() {
    StorageWatch watch = new StorageWatch(stopped::get, clock);
    failWith(watch, FaultyStorage.LASTING);
    assertThat(calls).hasValue(1);
    failWith(watch, FaultyStorage.EIO);
    assertThat(calls).hasValueBetween(7, 8);
    failWith(watch, FaultyStorage.EIO);
    assertThat(calls).hasValue(1);
    clock.advance(Duration.ofMinutes(1));
    failWith(watch, FaultyStorage.EIO);
    assertThat(calls).hasValueBetween(7, 8);
  }

  @Test
  void aStopEndsTheWait() {
    stopped.set(true);
    failWith(new StorageWatch(stopped::get, clock), FaultyStorage.EIO);
    assertThat(calls).hasValue(1);
  }

  @Test
  void onlyACallThatIsUnderWayAndOldEnoughIsNamed() throws IOException {
    StorageWatch watch = new StorageWatch(stopped::get, clock);
    List<Set<String>> named =
        watch.once(
            () -> Location.parse("f"),
            () -> List.of(watch.hungFor(Duration.ZERO), watch.hungFor(Duration.ofDays(1))));
    assertThat(named).containsExactly(Set.of("f"), Set.of());
    assertThat(watch.hungFor(Duration.ZERO)).isEmpty();
  }
}
