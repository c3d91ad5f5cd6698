package dev.dedupscan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.dedupscan.report.CodecSpeed;
import dev.dedupscan.report.Report;
import dev.dedupscan.report.ReportFormat;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The speeds themselves depend on the machine, so only their presence is tested. */
class CodecSpeedTest {
  @TempDir Path dir;

  @Test
  void eachCodecThatRanHasASpeedWhichASavedScanKeeps() throws IOException {
    Path data = Files.write(dir.resolve("data"), TestData.mixed(new Random(1), 1 << 20));
    Path saved = dir.resolve("saved.dds");
    Report report =
        Sessions.save(
            ScanSettings.builder()
                .paths(data)
                .blockSizes(8192)
                .codecs("ZSTD", "none")
                .targets("zfs:compression=lz4/off"),
            saved);

    List<CodecSpeed> speeds = report.method().codecSpeeds();
    assertThat(speeds)
        .extracting(CodecSpeed::target, CodecSpeed::blockSize, CodecSpeed::codec)
        .containsExactly(tuple(null, 8192, "ZSTD"), tuple("zfs:compression=lz4", 131_072, "lz4"));
    assertThat(speeds).allMatch(speed -> speed.bytesPerSecond() > 0);
    assertThat(SavedScans.of(List.of(saved)).report().method().codecSpeeds()).isEqualTo(speeds);
    assertThat(ReportFormat.TEXT.render(report)).contains("MB/s");
  }
}
