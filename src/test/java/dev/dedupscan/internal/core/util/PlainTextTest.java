package dev.dedupscan.internal.core.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class PlainTextTest {
  @Test
  void showsWhatATerminalWouldObey() {
    assertThat(PlainText.of("a\nb\r\tc\u001b[2J\0\u007f"))
        .isEqualTo("a\\nb\\r\\tc\\x1b[2J\\x00\\x7f");
    assertThat(PlainText.of(Character.toString(0x9b) + Character.toString(0x202e) + "gpj.exe"))
        .isEqualTo("\\u009b\\u202egpj.exe");
    assertThat(PlainText.of(Character.toString(0xdc80) + Character.toString(0xe0041)))
        .isEqualTo("\\udc80\\U000e0041");
  }

  @Test
  void keepsOrdinaryNames() {
    String family = "👩" + Character.toString(0x200d) + "👧";
    for (String name : List.of("", "C:\\Users\\née", "数据 (1).img", "מסמך", family)) {
      assertThat(PlainText.of(name)).isEqualTo(name);
    }
  }

  @Test
  void anyCharacterComesOutEncodableOnOneLineAndStaysSo() {
    StringBuilder all = new StringBuilder();
    for (int c = 0; c <= Character.MAX_CODE_POINT; c++) {
      all.appendCodePoint(c).append(' ');
    }
    String plain = PlainText.of(all.toString());
    Pattern unsafe =
        Pattern.compile("\\R|[\\p{Cc}\\u061c\\u200e\\u200f\\u202a-\\u202e\\u2066-\\u2069]");
    assertThat(unsafe.matcher(plain).find()).isFalse();
    assertThat(StandardCharsets.UTF_8.newEncoder().canEncode(plain)).isTrue();
    assertThat(PlainText.of(plain).equals(plain)).isTrue();
  }
}
