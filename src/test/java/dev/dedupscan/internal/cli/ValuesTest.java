package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.dedupscan.internal.core.settings.Values;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ValuesTest {
  @ParameterizedTest
  @CsvSource({
    "45,PT45S",
    "0.5,PT0.5S",
    "250ms,PT0.25S",
    "90m,PT1H30M",
    "' 6H ',PT6H",
    "1h30m,PT1H30M",
    "1.5 hours,PT1H30M",
    "1 hr 5 min,PT1H5M",
    "2d,PT48H",
    "30 secs,PT30S"
  })
  void readsTimes(String typed, Duration meant) {
    assertThat(Values.duration(typed)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "h", "-1", "1,5h", "6:00", "1h30", "1..2", "6 months", "9999999999d"})
  void refusesUnclearTimes(String typed) {
    assertThatThrownBy(() -> Values.duration(typed))
        .hasMessageContaining("'" + typed + "' is not a length of time");
  }

  @Test
  void readsRatesAndCounts() {
    assertThat(Values.rate("200 MB/s")).isEqualTo(200 << 20);
    assertThat(Values.rate("1g / sec")).isEqualTo(1 << 30);
    assertThat(Values.oneIn("1/32")).isEqualTo(32);
    assertThat(Values.count(" 8\r")).isEqualTo(8);
    assertThatThrownBy(() -> Values.count("1,000")).hasMessageContaining("whole number");
  }
}
