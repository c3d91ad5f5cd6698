package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dedupscan.ScanSettings;
import dev.dedupscan.spi.BlockSizer;
import dev.dedupscan.spi.Codec;
import dev.dedupscan.testing.Folders;
import dev.dedupscan.testing.NaiveCount;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The executable jar as a process. {@code -Ddedupscan.java=PATH} runs it on another JDK. */
@EnabledOnOs(OS.LINUX)
public class JarIT {
  private static final String JAVA =
      System.getProperty("dedupscan.java", System.getProperty("java.home") + "/bin/java");
  private static final String JAR = Path.of("target/dedupscan.jar").toAbsolutePath().toString();

  private final byte[] bytes = TestData.mixed(new Random(1), 12 << 20);
  private final List<Process> started = new ArrayList<>();

  @TempDir Path dir;

  @BeforeEach
  void writeData() throws IOException {
    Files.write(dir.resolve("data"), bytes);
  }

  @AfterEach
  void endProcesses() {
    started.forEach(process -> process.destroyForcibly().onExit().join());
  }

  /** A shell command in which $DEDUPSCAN runs the jar. */
  private final class Command {
    private final Path out = dir.resolve("out" + started.size());
    private final Path err = dir.resolve("err" + started.size());
    private final Process process;

    Command(String line) throws IOException {
      // A build that runs in the background hands down an ignored SIGINT.
      ProcessBuilder builder =
          new ProcessBuilder(
              "env",
              "--default-signal=INT",
              "sh",
              "-c",
              line.replace("$DEDUPSCAN", "\"$JAVA\" -jar \"$JAR\""));
      builder.environment().putAll(Map.of("JAVA", JAVA, "JAR", JAR, "LC_ALL", "C"));
      builder
          .environment()
          .keySet()
          .removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
      process =
          builder
              .directory(dir.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile())
              .start();
      started.add(process);
    }

    /** Returns once the process has read all but a pipe's worth. */
    Command feed(byte[] input) throws IOException {
      process.getOutputStream().write(input);
      process.getOutputStream().flush();
      return this;
    }

    Command signal(String name) throws Exception {
      run("kill -" + name + " " + process.pid()).assertClean();
      return this;
    }

    Command await(Callable<Boolean> condition) throws Exception {
      while (!condition.call()) {
        assertThat(process.isAlive()).as(Files.readString(err)).isTrue();
        process.waitFor(10, TimeUnit.MILLISECONDS);
      }
      return this;
    }

    Outcome end() throws Exception {
      return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
    }
  }

  private Outcome run(String line) throws Exception {
    return new Command(line).end();
  }

  @Test
  void fileStandardInputAndNamedPipeAgreeAndSayNothingElse() throws Exception {
    String scan = "$DEDUPSCAN scan -f json -c lz4,zstd ";
    Outcome file = run(scan + "data").assertClean().assertCounts(bytes);
    assertThat(run("cat data | " + scan + "-").assertClean().result()).isEqualTo(file.result());
    assertThat(run("mkfifo pipe; cat data > pipe & " + scan + "pipe").assertClean().result())
        .isEqualTo(file.result());
    run(scan + "--checkpoint c pipe").assertRefused(2, "a pipe cannot resume");
  }

  @ParameterizedTest
  @CsvSource({
    "avx512,avx512bw,AVX-512 kernel",
    "avx2,avx2,AVX2 kernel",
    "neon,asimd,NEON kernel",
    "none,no_such_flag,JDK"
  })
  void everyPathOfTheKernelIsNamedAndCountsRight(String path, String flag, String name)
      throws Exception {
    boolean present = run("command -v cc && grep -qw " + flag + " /proc/cpuinfo").code() == 0;
    String expected = present ? name : "JDK";
    String command = "\"$JAVA\" -Ddedupscan.kernel=" + path + " -jar \"$JAR\" ";

    assertThat(run(command + "--version").assertClean().out()).contains("SHA-1: " + expected);
    assertThat(
            run(command + "scan -f json --save " + path + " data")
                .assertClean()
                .assertCounts(bytes)
                .json()
                .toString())
        .contains("\"hashImplementation\":\"" + expected);
    run("$DEDUPSCAN scan --save other data").assertClean();
    run("$DEDUPSCAN report --allow-overlap -f json other " + path)
        .assertCode(0)
        .assertCounts(bytes, bytes);
  }

  @Test
  void aKernelThatCannotLoadLeavesTheHashingToTheJdk() throws Exception {
    Outcome outcome =
        withMount(
            "noexec",
            "\"$JAVA\" -Djava.io.tmpdir=$PWD/mnt -Djna.tmpdir=$PWD -jar \"$JAR\" scan -f json -c deflate data");
    assertThat(outcome.assertClean().json().toString()).contains("\"hashImplementation\":\"JDK");
    assertThat(outcome.result().get("uniqueBytes").getAsLong())
        .isEqualTo(NaiveCount.count(List.of(bytes), 4096, List.of()).uniqueBytes());
  }

  @Test
  void redirectedFilesAreNotReplaced() throws Exception {
    run("$DEDUPSCAN scan -o data - < data").assertRefused(2, "would replace");
    run("echo earlier > log; $DEDUPSCAN scan -f json -o /dev/stdout data >> log").assertClean();
    run("$DEDUPSCAN scan -f html -o /dev/fd/3 data 3>> log").assertClean();
    assertThat(Files.readString(dir.resolve("log"))).startsWith("earlier\n{").contains("</html>");
    run("$DEDUPSCAN scan -o /dev/fd/3 data 3>> data").assertRefused(2, "would replace");
    run("$DEDUPSCAN scan --save out data > out").assertRefused(2, "would replace");
    run("$DEDUPSCAN scan data report.txt > report.txt").assertClean();
  }

  @ParameterizedTest
  @CsvSource({"INT,130", "TERM,143", "HUP,129"})
  void signalCheckpointsAndReportsThenTheScanResumes(String signal, int code) throws Exception {
    String scan = "exec $DEDUPSCAN scan -f json --checkpoint c --readers 1 data";
    Path journal = dir.resolve("c/dedupscan-checkpoint/journal");
    Outcome stopped =
        new Command(scan + " --rate 1m")
            .await(() -> Files.exists(journal))
            .signal(signal)
            .end()
            .assertCode(code);
    assertThat(stopped.json().get("status").getAsString()).isEqualTo("stopped");
    assertThat(run(scan).assertCode(0).assertCounts(bytes).err()).contains("Resuming");
    assertThat(dir.resolve("c")).isEmptyDirectory();
  }

  @Test
  void secondSignalExitsAtOnce() throws Exception {
    // Nobody reads the report, so the orderly stop never ends.
    Command scan =
        new Command("mkfifo report; exec $DEDUPSCAN scan -o report -").feed(bytes).signal("INT");
    scan.await(() -> Files.readString(scan.err).contains("Ctrl-C again"))
        .signal("INT")
        .end()
        .assertCode(130);
  }

  @Test
  void killedScanResumesInsideItsFile() throws Exception {
    String scan = "exec $DEDUPSCAN scan -f json --checkpoint c --readers 1 data";
    Path manifest = dir.resolve("c/dedupscan-checkpoint/manifest");
    Pattern megabytesRead = Pattern.compile("\"bytes\":[2-9]\\d{6}");
    Command killed = new Command(scan + " --rate 1m --checkpoint-interval 0.1");
    killed.await(
        () ->
            Files.exists(manifest)
                && megabytesRead
                    .matcher(Files.readString(manifest, StandardCharsets.ISO_8859_1))
                    .find());
    killed.signal("KILL").end().assertCode(137);
    assertThat(run(scan + " --threads 3 --memory 20m").assertCode(0).assertCounts(bytes).err())
        .containsPattern("after [\\d.]+ MiB");
  }

  @Test
  void aKilledScanLeavesNoLibraryBehindEvenWithoutAHome() throws Exception {
    Path temporary = Files.createDirectory(dir.resolve("temporary"));
    String options = "JAVA_TOOL_OPTIONS='-Duser.home=? -Djava.io.tmpdir=temporary' ";
    new Command(options + "exec $DEDUPSCAN scan -c lz4,zstd -")
        .feed(bytes)
        .signal("KILL")
        .end()
        .assertCode(137);
    assertThat(temporary).isEmptyDirectory();
    assertThat(dir.resolve("?")).doesNotExist();
  }

  @Test
  void aPlatformWithoutLz4IsToldToUseZstd() throws Exception {
    assertThat(run("JAVA_TOOL_OPTIONS=-Dos.name=FreeBSD $DEDUPSCAN scan data").assertCode(1).err())
        .contains("no native lz4 library for FreeBSD", "-c zstd");
  }

  @Test
  void manyScansAreReportedOnWithFewOpenFiles() throws Exception {
    for (int i = 0; i < 70; i++) {
      Path file = Files.write(dir.resolve("f" + i), TestData.noise(i, 1 << 20));
      Sessions.save(ScanSettings.builder().paths(file).blockSizes(512), dir.resolve(i + ".dds"));
    }
    Outcome report =
        run("ulimit -n 48; $DEDUPSCAN report -f json --threads 16 *.dds").assertCode(0);
    assertThat(report.result().get("uniqueBytes").getAsLong()).isEqualTo(70 << 20);
  }

  @Test
  void manyVolumesAreReportedInASmallHeap() throws Exception {
    for (int i = 0; i < 100_000; i++) {
      Files.writeString(
          Files.createDirectories(dir.resolve("tree/" + i / 1000)).resolve("file-" + i),
          "text " + i);
    }
    run("JAVA_TOOL_OPTIONS='-Xmx96m -XX:+UseSerialGC' $DEDUPSCAN scan --volumes files -b 4k,8k,16k --memory 32m --threads 256 --save a.dds -o a.json -o a.csv -o a.html tree")
        .assertCode(0);
    try (Stream<String> lines = Files.lines(dir.resolve("a.json"))) {
      assertThat(lines.filter(line -> line.contains("attributedBytes")).count()).isEqualTo(300_000);
    }
  }

  @Test
  void timeLimitEndsAScanOfASilentPipe() throws Exception {
    assertThat(run("exec $DEDUPSCAN scan --time-limit 0.2 -").assertCode(4).out())
        .containsIgnoringCase("stopped");
  }

  @Test
  void spillStaysInBudgetAndIsClearedOnlyOnceItsRunIsDead() throws Exception {
    Path spill = Files.createDirectory(dir.resolve("spill"));
    String scan = "exec $DEDUPSCAN scan -b 512 -c none --hash xxh3 --memory 16m --spill-dir spill ";
    Command live = new Command(scan + "-");
    ByteBuffer blocks = ByteBuffer.allocate(1 << 20);
    for (long block = 1; block < 1_200_000; block++) {
      blocks.putLong((int) (block % 2048) * 512, block);
      if (block % 2048 == 0) {
        live.feed(blocks.array());
      }
    }
    List<String> directories = Folders.names(spill);
    assertThat(directories).hasSize(1);
    Matcher peak =
        Pattern.compile("VmHWM:\\s*(\\d+)")
            .matcher(Files.readString(Path.of("/proc/" + live.process.pid() + "/status")));
    assertThat(peak.find()).isTrue();
    assertThat(Long.parseLong(peak.group(1))).isLessThan((16 + 256) << 10);

    run(scan + "data").assertClean();
    assertThat(Folders.names(spill)).isEqualTo(directories);
    live.signal("KILL").end();
    assertThat(Folders.names(spill)).isEqualTo(directories);
    run(scan + "data").assertClean();
    assertThat(spill).isEmptyDirectory();
  }

  @Test
  void nonAsciiArgumentsWorkInTheCLocale() throws Exception {
    // A name in UTF-8 and one in Latin-1, removed here since this JVM may not be able to name them.
    String script =
        """
        u=$(printf 'gr\\303\\274n'); l=$(printf 'gr\\374n'); mkdir names; trap 'rm -r names' EXIT; set -e
        cp data "names/$u"; cp data "names/$l"; cp data "names/$u.skip"
        $DEDUPSCAN scan --label "$u" --exclude "$u.skip" "--save=names/$u.dds" "-onames/$u.txt" "names/$u" "names/$l" names
        test -s "names/$u.txt"
        $DEDUPSCAN report -f json "names/$u.dds"
        """;
    assertThat(run(script).assertClean().assertCounts(bytes, bytes).json().toString())
        .contains("\"gr\u00fcn\"", "names/gr\u00fcn");
  }

  @Test
  void unreadableFileGivesExit3() throws Exception {
    run("mkdir tree; cp data tree; cp data tree/secret; chmod 0 tree/secret").assertClean();
    String asUser =
        Files.isReadable(dir.resolve("tree/secret"))
            ? "setpriv --bounding-set=-all --inh-caps=-all "
            : "";
    assumeTrue(
        run(asUser + "cat tree/secret").code() == 1 && run(asUser + "true").code() == 0,
        "cannot drop privileges");
    Outcome outcome =
        run(asUser + "$DEDUPSCAN scan -f json tree").assertCode(3).assertCounts(bytes);
    assertThat(outcome.err().lines())
        .singleElement()
        .asString()
        .contains("tree/secret", "Permission denied");
    assertThat(outcome.json().getAsJsonObject("input").get("unreadableBytes").getAsLong())
        .isEqualTo(bytes.length);

    run("$DEDUPSCAN scan -o kept data; chmod a-w kept; " + asUser + "$DEDUPSCAN scan -o kept data")
        .assertRefused(2, "kept: Permission denied");
  }

  /** Runs a command beside a small file system of its own, which ends with it. */
  private Outcome withMount(String options, String line) throws Exception {
    String start =
        "mkdir -p mnt; unshare -rm sh -c 'mount -t tmpfs -o " + options + " none mnt && ";
    assumeTrue(run(start + "true'").code() == 0, "cannot make a private mount");
    return run(start + line + "'");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lz4", "zstd"})
  void noexecTemporaryDirectoryGivesOneLineOfRemedy(String codec) throws Exception {
    Outcome outcome =
        withMount(
            "noexec",
            "\"$JAVA\" -Djava.io.tmpdir=$PWD/mnt -Djna.tmpdir=$PWD -jar \"$JAR\" scan -c "
                + codec
                + " data");
    outcome.assertRefused(1, "noexec", "-Djava.io.tmpdir=DIR");
    assertThat(outcome.err()).hasLineCount(1);
  }

  @Test
  void reallyFullDiskKeepsTheEarlierSavedScanAndStillReports() throws Exception {
    run("echo 1 | $DEDUPSCAN scan --save earlier -").assertClean();
    Outcome outcome =
        withMount(
            "size=32k",
            "cp earlier mnt/a.dds; $DEDUPSCAN scan -f json -b 4k,512 --save mnt/a.dds data; c=$?; cp -a mnt after; exit $c");
    assertThat(outcome.assertCode(1).assertCounts(bytes).err())
        .contains("cannot save to mnt/a.dds: No space left on device");
    assertThat(Folders.names(dir.resolve("after"))).containsExactly("a.dds");
    assertThat(dir.resolve("after/a.dds")).hasSameBinaryContentAs(dir.resolve("earlier"));
  }

  /** A codec from outside the jar. */
  public static final class Halving implements Codec {
    @Override
    public String name() {
      return "half";
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public BlockSizer newSizer(int level, int blockSize) {
      return (data, offset, length) -> length / 2;
    }
  }

  @Test
  void codecOnTheClassPathIsFoundAndItsSavedScanNeedsItNoMore() throws Exception {
    Files.writeString(
        Files.createDirectories(dir.resolve("plugin/META-INF/services"))
            .resolve(Codec.class.getName()),
        Halving.class.getName());
    Path classes =
        Path.of(Halving.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    Outcome outcome =
        run("\"$JAVA\" --enable-native-access=ALL-UNNAMED -cp \"$JAR:plugin:"
                + classes
                + "\" "
                + Main.class.getName()
                + " scan -c half -f json --save a.dds data")
            .assertClean();
    long compressed =
        outcome
            .result()
            .getAsJsonArray("codecs")
            .get(0)
            .getAsJsonObject()
            .get("compressedBytes")
            .getAsLong();
    assertThat(compressed)
        .isEqualTo(NaiveCount.count(List.of(bytes), 4096, List.of()).dataBytes() / 2);
    assertThat(run("$DEDUPSCAN report -f json a.dds").assertClean().result())
        .isEqualTo(outcome.result());
  }
}
