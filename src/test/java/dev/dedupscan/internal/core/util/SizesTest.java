package dev.dedupscan.internal.core.util;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SizesTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "4096",
        "4k",
        "4K",
        "4KiB",
        "4 kb",
        " 4k\r",
        "4.0k",
        "4096 bytes",
        "4096B",
        "4\u00a0KB",
        "4\u202fKi"
      })
  void readsSizesAsTyped(String typed) {
    assertThat(Sizes.parse(typed)).isEqualTo(4096);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "k", "-4k", "4,096", "4.096", "1,5g", "4kk", "1e3", "8e", "4 096"})
  void refusesUnclearSizesByValue(String typed) {
    assertThatThrownBy(() -> Sizes.parse(typed))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("'" + typed + "'");
  }

  @ParameterizedTest
  @CsvSource({
    "0,0 B",
    "1023,1023 B",
    "1536,1.50 KiB",
    "10239,10.0 KiB",
    "1048575,1.00 MiB",
    "9223372036854775807,8.00 EiB"
  })
  void writesAboutThreeDigits(long bytes, String written) {
    assertThat(Sizes.format(bytes)).isEqualTo(written);
  }

  @Test
  void readsBackWhatItWritesAsAnOption() {
    Random random = new Random(1);
    for (int i = 0; i < 1000; i++) {
      long bytes = random.nextLong() << random.nextInt(64) >>> 1;
      assertThat(Sizes.parse(Sizes.asOption(bytes))).isEqualTo(bytes);
    }
  }
}
