package dev.dedupscan.internal.core.block;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.spi.BlockSizer;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** RealSystemsTest compares these encoders with the systems that have them. */
class EmbeddedLz4Test {
  /** The Java encoder of lz4-java descends from the same code, and differs only in rare choices. */
  @ParameterizedTest
  @ValueSource(strings = {"zfs-lz4", "linux-lz4"})
  void agreesWithAnotherEncoderOfItsAge(String codec) throws IOException {
    Random random = new Random(1);
    LZ4Compressor other = LZ4Factory.safeInstance().fastCompressor();
    BlockSizer sizer = Codecs.load(codec, 65_536);
    long ours = 0;
    long theirs = 0;
    for (int round = 0; round < 300; round++) {
      byte[] block = words(random, 1 + random.nextInt(round % 2 == 0 ? 40 : 65_536));
      ours += sizer.compressedSize(block, 0, block.length);
      theirs += other.compress(block).length;
    }
    assertThat(ours).isBetween(theirs - theirs / 1000, theirs + theirs / 1000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"zfs-lz4", "linux-lz4", "ceph-lz4", "snappy"})
  void aSizeDependsOnTheBlockAlone(String codec) throws IOException {
    Random random = new Random(2);
    byte[] data = words(random, 200_000);
    BlockSizer used = Codecs.load(codec, data.length);
    for (int round = 0; round < 400; round++) {
      int length = round < 100 ? round + 1 : 1 + random.nextInt(140_000);
      int offset = random.nextInt(data.length - length);
      byte[] alone = Arrays.copyOfRange(data, offset, offset + length);
      assertThat(used.compressedSize(data, offset, length))
          .isEqualTo(Codecs.load(codec, length).compressedSize(alone, 0, length));
    }
  }

  private static byte[] words(Random random, int length) {
    StringBuilder text = new StringBuilder();
    while (text.length() < length) {
      text.append(Integer.toString(random.nextInt(1 << random.nextInt(20)), 36)).append(" = ");
    }
    return text.substring(0, length).getBytes(UTF_8);
  }
}
