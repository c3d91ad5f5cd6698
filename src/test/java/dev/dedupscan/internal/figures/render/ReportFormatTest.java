package dev.dedupscan.internal.figures.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import java.util.List;
import java.util.Locale;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for every format. */
class ReportFormatTest {
  @ParameterizedTest
  @EnumSource(ReportFormat.class)
  void isAsciiWithoutBrokenNumbers(ReportFormat format) {
    for (Report report : Reports.all()) {
      assertThat(format.render(report))
          .endsWith("\n")
          .matches("[ -~\n]*")
          .doesNotContain("NaN", "Infinity", "null");
    }
  }

  @ParameterizedTest
  @EnumSource(ReportFormat.class)
  void isTheSameInEveryLocale(ReportFormat format) {
    Locale original = Locale.getDefault();
    List<String> expected = Reports.all().stream().map(format::render).toList();
    try {
      for (String tag : List.of("de-DE", "tr-TR", "ar-EG", "th-TH-u-nu-thai")) {
        Locale.setDefault(Locale.forLanguageTag(tag));
        assertThat(Reports.all().stream().map(format::render)).isEqualTo(expected);
      }
    } finally {
      Locale.setDefault(original);
    }
  }

  @ParameterizedTest
  @EnumSource(ReportFormat.class)
  void letsNoControlCharacterThrough(ReportFormat format) {
    for (int c : new int[] {0, 7, '\t', '\r', 0x1b, 0x7f, 0x9b, 0x2028, 0x202e, 0xd800}) {
      String control = Character.toString(c);
      assertThat(format.render(Reports.naming("a" + control + "b"))).doesNotContain(control);
    }
    assertThat(format.render(Reports.naming("a\nforged"))).doesNotContain("\nforged");
  }

  @ParameterizedTest
  @EnumSource(names = {"TEXT", "JSON", "CSV", "HTML"})
  void carriesEveryPartOfTheReport(ReportFormat format) {
    assertThat(format.render(Reports.full()))
        .contains("/srv/secret", "permission denied", "/srv/log", "grew", "symbolic links")
        .contains("Partition 1 is misaligned.", "Two scans were merged.")
        .contains("zstd:3", "vdo", "recordsize", "verified", "All the data is in one pool.")
        .contains("db-01", "web-01", "host-b", "2026-03-01", "sha1", "1.0.0", "lz4-java 1.14.1");
  }
}
