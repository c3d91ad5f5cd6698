package dev.dedupscan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dedupscan.report.Report;
import dev.dedupscan.testing.NaiveCount;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The same bytes give the same results as a file, a sparse file, a pipe, a device or an image. */
@EnabledOnOs(OS.LINUX)
class SameBytesTest {
  /** Whole sectors, as devices and images need, but no whole number of any block size. */
  private static final int SIZE = (20 << 20) + 3 * 512;

  @TempDir static Path directory;
  private static Report plain;

  /** Data on both sides of chunk boundaries and at the end, between short and long holes. */
  @BeforeAll
  static void scanAPlainFile() throws IOException {
    Random random = new Random(4);
    byte[] bytes = new byte[SIZE];
    try (RandomAccessFile sparse =
        new RandomAccessFile(directory.resolve("sparse").toFile(), "rw")) {
      for (int at : new int[] {70_000, (1 << 20) - 9, 3 << 20, (15 << 20) + 1, SIZE - 700_000}) {
        byte[] run = TestData.mixed(random, 700_000);
        System.arraycopy(run, 0, bytes, at, run.length);
        sparse.seek(at);
        sparse.write(run);
      }
    }
    plain = scan(Files.write(directory.resolve("plain"), bytes));
    NaiveCount.assertAgrees(plain, List.of(bytes));
  }

  @Test
  void asASparseFile() throws IOException {
    assertSameResults("sparse");
  }

  @Test
  void asAPipe() throws IOException {
    runOrSkip("mkfifo pipe");
    Process writer = start("exec cat plain > pipe");
    try {
      assertSameResults("pipe");
    } finally {
      writer.destroy();
    }
  }

  @Test
  void asABlockDevice() throws IOException {
    String device = runOrSkip("losetup --find --show --read-only plain");
    try {
      assertSameResults(device);
    } finally {
      assertThat(start("losetup -d " + device).onExit().join().exitValue()).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "-c", "-o cluster_size=512"})
  void asAQcow2Image(String options) throws IOException {
    runOrSkip("qemu-img --version");
    Process convert = start("qemu-img convert -f raw -O qcow2 " + options + " sparse image.qcow2");
    assertThat(convert.onExit().join().exitValue()).isZero();

    assertSameResults("image.qcow2");
  }

  private static void assertSameResults(String path) throws IOException {
    Report report = scan(directory.resolve(path));

    assertThat(report.status()).isEqualTo(Report.Status.COMPLETE);
    assertThat(report.results()).isEqualTo(plain.results());
  }

  private static Report scan(Path path) throws IOException {
    return Scan.run(ScanSettings.builder().paths(path).blockSizes(4096, 1000, 300_000).build());
  }

  private static String runOrSkip(String command) throws IOException {
    Process process = start(command);
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assumeTrue(process.onExit().join().exitValue() == 0, output);
    return output.strip();
  }

  private static Process start(String command) throws IOException {
    return new ProcessBuilder("sh", "-c", command)
        .directory(directory.toFile())
        .redirectErrorStream(true)
        .start();
  }
}
