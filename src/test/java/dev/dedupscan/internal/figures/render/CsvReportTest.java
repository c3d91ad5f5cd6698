package dev.dedupscan.internal.figures.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvReportTest {
  private static List<CSVRecord> rows(Report report) throws IOException {
    CSVFormat format = CSVFormat.RFC4180.builder().setHeader().get();
    try (CSVParser parser = format.parse(new StringReader(ReportFormat.CSV.render(report)))) {
      return parser.getRecords();
    }
  }

  @Test
  void isOneRectangleWithTheSameColumnsAlways() throws IOException {
    for (Report report : Reports.all()) {
      assertThat(ReportFormat.CSV.render(report))
          .startsWith(
              "status,sampled,section,blockSize,codec,target,volume,item,figure,value,low,high,text\n");
      assertThat(rows(report)).isNotEmpty().allMatch(CSVRecord::isConsistent);
    }
  }

  @Test
  void givesEachFigureOnePlaceSoThatAPivotSumsNothingTwice() throws IOException {
    assertThat(rows(Reports.full()))
        .filteredOn(row -> !row.get("value").isEmpty())
        .map(row -> row.toList().subList(0, 9))
        .doesNotHaveDuplicates();
  }

  @Test
  void repeatsTheContextOnEachRow() {
    assertThat(ReportFormat.CSV.render(Reports.full()).lines())
        .contains(
            "read-errors,false,results.codecs,65536,zstd:3,,,,uniqueCompressedBytes,2147483648,,,",
            "read-errors,false,results.codecs,4096,lz4,,,3,compressibility,100,,,",
            "read-errors,false,results,4096,,,,4,repeats,262144,,,",
            "read-errors,false,results.volumes,4096,,,db-01,,exclusiveBytes,734003200,,,",
            "read-errors,false,results.without,4096,,,,2,volumes,,,,spare",
            "read-errors,false,input.errors,,,,,/srv/secret,message,,,,permission denied",
            "read-errors,false,targets.histogram.referenced,,,\""
                + Reports.zfs(null).target()
                + "\",,2,blocks,25,,,");
    assertThat(ReportFormat.CSV.render(Reports.estimated()).lines())
        .contains("stopped,true,targets,,,vdo,,,allocatedBytes,4294967296,3221225472,5368709120,");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "=1+1", "+1+1", "-1+1", "@A1", "  =1", "\t=1", "\r=1", "＝1", "a;=1", "a;\"=1", "a\",=1",
        "a\n=1"
      })
  void noNameBecomesAFormula(String name) throws IOException {
    for (CSVRecord row : rows(Reports.naming(name))) {
      assertThat(row.isConsistent()).isTrue();
      for (String cell : row) {
        for (String part : cell.split("[;\t\r\n]", -1)) {
          assertThat(part.replace("\"", "").strip()).doesNotMatch("[-+=@＝].*");
        }
      }
    }
  }

  @Test
  void keepsOrdinaryNames() throws IOException {
    String name = "née, \"a=b\"; 2-1";
    assertThat(rows(Reports.naming(name))).map(row -> row.get("volume")).containsOnly("", name);
  }
}
