package dev.dedupscan.internal.source.os;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dedupscan.testing.FaultyStorage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class StorageWatchTest {
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final AtomicInteger calls = new AtomicInteger();

  private void failWith(StorageWatch watch, int number) {
    calls.set(0);
    assertThatThrownBy(
            () ->
                watch.retry(
                    () -> new byte[0],
                    () -> {
                      calls.incrementAndGet();
                      throw FaultyStorage.error(number);
                    }))
        .isInstanceOf(SystemError.class);
  }

  @Test
  void aLastingFaultIsWaitedForOnlyOnce() {
    StorageWatch watch = new StorageWatch(stopped::get, Duration.ofMillis(700));
    failWith(watch, FaultyStorage.LASTING);
    assertThat(calls).hasValue(1);
    failWith(watch, FaultyStorage.EIO);
    assertThat(calls).hasValueBetween(2, 5);
    failWith(watch, FaultyStorage.EIO);
    assertThat(calls).hasValue(1);
  }

  @Test
  void aStopEndsTheWait() {
    stopped.set(true);
    failWith(new StorageWatch(stopped::get, Duration.ofDays(1)), FaultyStorage.EIO);
    assertThat(calls).hasValue(1);
  }

  @Test
  void onlyACallThatIsUnderWayAndOldEnoughIsNamed() throws IOException {
    StorageWatch watch = new StorageWatch(stopped::get);
    List<Set<String>> named =
        watch.once(
            () -> new byte[] {'f'},
            () -> List.of(watch.hungFor(Duration.ZERO), watch.hungFor(Duration.ofDays(1))));
    assertThat(named).containsExactly(Set.of("f"), Set.of());
    assertThat(watch.hungFor(Duration.ZERO)).isEmpty();
  }
}
