package dev.dedupscan.internal.saved;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.dedupscan.SavedScans;
import dev.dedupscan.Scan;
import dev.dedupscan.ScanSettings;
import dev.dedupscan.internal.checkpoint.Checkpoint;
import dev.dedupscan.report.Report;
import dev.dedupscan.testing.NaiveCount;
import dev.dedupscan.testing.Sessions;
import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The files are as docs/file-formats.md says, and those of format 1 still load. The kept files were
 * made from {@link #keptData} with {@code -b 4k -c lz4 --volumes files}; never make them again.
 */
class FileFormatTest {
  private static final long GAMMA = 0x9e3779b97f4a7c15L;
  private static final String KEPT_PATH = "/srv/kept";
  private static final long KEPT_MODIFIED_NANOS = 1_700_000_000_000_000_000L;

  @TempDir Path dir;

  /** 64 blocks, of which five are distinct and some are zeros, and a short one. */
  static byte[] keptData() {
    byte[] data = TestData.noise(9, 64 * 4096 + 100);
    for (int block = 0; block < 64; block++) {
      byte[] bytes = new byte[4096];
      System.arraycopy(TestData.noise(block % 6, 4096), 0, bytes, 0, block % 6 * 800);
      System.arraycopy(bytes, 0, data, block * 4096, 4096);
    }
    return data;
  }

  private static Path kept(String name) throws URISyntaxException {
    return Path.of(FileFormatTest.class.getResource("format-1/" + name).toURI());
  }

  @Test
  void readerThatFollowsTheDocumentFindsEveryEntry() throws Exception {
    Random random = new Random(1);
    List<byte[]> files = List.of(TestData.mixed(random, 300_001), TestData.mixed(random, 50_000));
    Path a = Files.write(dir.resolve("a"), files.get(0));
    Path b = Files.write(dir.resolve("b"), files.get(1));
    Path link = Files.createLink(dir.resolve("link"), b);
    Path saved = dir.resolve("a.dds");
    Sessions.save(
        ScanSettings.builder()
            .paths(a, b, link)
            .blockSizes(4096, 1000)
            .codecs("lz4", "deflate")
            .volumes(ScanSettings.Volumes.ARGUMENTS)
            .label("host"),
        saved);

    Documented file = new Documented(saved);
    assertThat(file.magic).isEqualTo("DEDUPSCN");
    assertThat(file.version).isEqualTo(1);
    assertThat(file.at("scan.status").getAsString()).isEqualTo("COMPLETE");
    assertThat(file.at("scan.plan.cuts.1").toString())
        .isEqualTo("{\"blockSize\":1000,\"tail\":\"KEEP\",\"codecs\":[\"lz4\",\"deflate:6\"]}");
    assertThat(file.at("scan.parts.0.volumes.2").getAsString()).isEqualTo(link.toString());
    for (int stream = 0; stream < 2; stream++) {
      int blockSize = stream == 0 ? 4096 : 1000;
      List<Documented.Entry> expected = new ArrayList<>(entriesOf(files.get(0), blockSize, 0));
      expected.addAll(entriesOf(files.get(1), blockSize, 2));
      expected.addAll(entriesOf(files.get(1), blockSize, 5));
      expected.sort(
          Comparator.comparing(Documented.Entry::high, Long::compareUnsigned)
              .thenComparing(Documented.Entry::low)
              .thenComparing(Documented.Entry::tag));
      assertThat(file.entries(stream)).isEqualTo(expected);
    }
  }

  private static List<Documented.Entry> entriesOf(byte[] file, int blockSize, int tag)
      throws NoSuchAlgorithmException {
    Map<ByteBuffer, Long> counts = new HashMap<>();
    long[] tallies = new long[3];
    for (byte[] block : NaiveCount.blocks(List.of(file), blockSize)) {
      counts.merge(ByteBuffer.wrap(block), 1L, Long::sum);
      tallies[0] += NaiveCount.isZero(block) ? 0 : 1;
      tallies[1] += NaiveCount.isZero(block) ? 0 : block.length;
      tallies[2] += block.length < blockSize ? 1 : 0;
    }
    List<Documented.Entry> entries = new ArrayList<>();
    for (Map.Entry<ByteBuffer, Long> count : counts.entrySet()) {
      byte[] block = count.getKey().array();
      ByteBuffer digest = ByteBuffer.wrap(MessageDigest.getInstance("SHA-1").digest(block));
      boolean zero = NaiveCount.isZero(block);
      entries.add(
          new Documented.Entry(
              zero ? 0 : digest.getLong(),
              zero ? 2L * block.length : Integer.toUnsignedLong(digest.getInt()),
              tag,
              count.getValue(),
              block.length,
              List.of(
                  (long) NaiveCount.size("lz4", block), (long) NaiveCount.size("deflate", block))));
    }
    for (int tally = 0; tally < tallies.length; tally++) {
      if (tallies[tally] > 0) {
        entries.add(
            new Documented.Entry(0, (1L << 31) + tally, tag, tallies[tally], 1, List.of(0L, 0L)));
      }
    }
    return entries;
  }

  @Test
  void runsOfSeveralFramesChainTheirChecksums() throws IOException {
    Path data = Files.write(dir.resolve("data"), TestData.noise(1, 80_000 * 512));
    Path saved = dir.resolve("a.dds");
    Sessions.save(ScanSettings.builder().paths(data).blockSizes(512).codecs("none"), saved);
    List<Documented.Entry> entries = new Documented(saved).entries(0);
    assertThat(entries.stream().filter(entry -> entry.high() != 0).count()).isEqualTo(80_000);
    assertThat(Files.size(saved)).isLessThan(12 * 80_000);
  }

  @Test
  void savedScanOfFormat1StillLoads() throws Exception {
    Report report = SavedScans.of(List.of(kept("scan.dds"))).report();
    NaiveCount.assertAgrees(report, List.of(keptData()));
    assertThat(report.status()).isEqualTo(Report.Status.COMPLETE);
    assertThat(report.method().scans().get(0).label()).isEqualTo("kept");
    assertThat(report.results().get(0).volumes().volumes().get(0).name())
        .isEqualTo(KEPT_PATH + "/data");
  }

  @Test
  void checkpointOfFormat1StillResumes() throws Exception {
    Path data = Files.createDirectory(dir.resolve("data")).toRealPath();
    long offset = moveKeptCheckpointTo(data);
    // If the first part were read again, the figures would show it.
    byte[] bytes = keptData();
    Arrays.fill(bytes, 0, (int) offset, (byte) 1);
    Files.setLastModifiedTime(
        Files.write(data.resolve("data"), bytes),
        FileTime.from(KEPT_MODIFIED_NANOS, TimeUnit.NANOSECONDS));

    Report report = Scan.run(keptSettings(data).build());
    NaiveCount.assertAgrees(report, List.of(keptData()));
    assertThat(report.input().changed()).isEmpty();
    assertThat(report.method().scans().get(0).label()).isEqualTo("kept");
  }

  @ParameterizedTest
  @CsvSource({
    "files.0,stream,1",
    "files.0,stream,-1",
    "files.0,shard,256",
    "files.0,tier,2000000000",
    "files.0,file,-1",
    "files.0.runs.0,offset,-9",
    "files.0.runs.0,bytes,-1",
    "journal,records,-1",
    "journal,records,9000000000000000000",
    "read,bytes,-1"
  })
  void manifestThatNoScanWroteIsRefused(String path, String key, long value) throws Exception {
    Path data = Files.createDirectory(dir.resolve("data")).toRealPath();
    moveKeptCheckpointTo(data);
    Path manifest = Checkpoint.directoryIn(dir).resolve("manifest");
    Documented changed = new Documented(manifest);
    changed.object(path).addProperty(key, value);
    changed.writeTo(manifest);
    assertThatThrownBy(() -> Scan.run(keptSettings(data).build()))
        .isInstanceOf(IOException.class)
        .hasMessageContaining(manifest + " is damaged");
  }

  private ScanSettings.Builder keptSettings(Path data) {
    return ScanSettings.builder().paths(data).volumes(ScanSettings.Volumes.FILES).checkpoint(dir);
  }

  /** Reads the checkpoint by the document, gives it another path, and returns how far it came. */
  private long moveKeptCheckpointTo(Path data) throws Exception {
    Path home = Files.createDirectory(Checkpoint.directoryIn(dir));
    Documented manifest = new Documented(kept("checkpoint/manifest"));
    assertThat(manifest.magic).isEqualTo("DEDUPCKP");
    long covered = 0;
    for (JsonElement element : manifest.at("files").getAsJsonArray()) {
      String name = element.getAsJsonObject().get("file") + ".run";
      byte[] bytes = Files.readAllBytes(Files.copy(kept("checkpoint/" + name), home.resolve(name)));
      for (JsonElement listed : element.getAsJsonObject().getAsJsonArray("runs")) {
        JsonObject run = listed.getAsJsonObject();
        int start = run.get("offset").getAsInt();
        for (Documented.Entry entry :
            Documented.readRun(
                Arrays.copyOfRange(bytes, start, start + run.get("bytes").getAsInt()), run, 1)) {
          covered +=
              entry.high() == 0 && entry.low() >= 1L << 31 ? 0 : entry.count() * entry.length();
        }
      }
    }
    ByteBuffer journal = ByteBuffer.wrap(Files.readAllBytes(kept("checkpoint/journal")));
    assertThat(manifest.at("journal.records").getAsInt()).isEqualTo(1);
    assertThat((int) manifest.at("journal.checksum").getAsLong())
        .isEqualTo(Documented.crc(journal.array()));
    assertThat(journal.getLong(0)).isEqualTo(place(KEPT_PATH + "/data"));
    assertThat(journal.getLong(8)).isEqualTo(withState(journal.getLong(0)));
    assertThat(journal.getLong(32)).isEqualTo(covered).isBetween(1L, keptData().length - 1L);

    journal.putLong(0, place(data + "/data")).putLong(8, withState(journal.getLong(0)));
    Files.write(home.resolve("journal"), journal.array());
    manifest
        .object("journal")
        .addProperty("checksum", Integer.toUnsignedLong(Documented.crc(journal.array())));
    manifest.object("settings").addProperty("paths", "[" + data + "]");
    manifest.object("settings").addProperty("volumes named after", "[" + data + "]");
    manifest.at("volumes").getAsJsonArray().set(0, new JsonPrimitive(data + "/data"));
    manifest.writeTo(home.resolve("manifest"));
    return covered;
  }

  private static long place(String path) {
    long hash = GAMMA;
    for (byte next : path.getBytes(StandardCharsets.UTF_8)) {
      hash = hash * GAMMA + next;
      hash = (hash ^ hash >>> 32) * GAMMA;
      hash = (hash ^ hash >>> 29) * GAMMA;
      hash ^= hash >>> 32;
    }
    return hash;
  }

  private static long withState(long hash) {
    return mix(mix(hash, keptData().length), KEPT_MODIFIED_NANOS);
  }

  /** The JDK's generator is SplitMix64. */
  private static long mix(long hash, long value) {
    return new SplittableRandom(hash + value * GAMMA).nextLong();
  }
}
