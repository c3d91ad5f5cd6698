package dev.dedupscan.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import dev.dedupscan.report.BlockSizeResult;
import dev.dedupscan.report.CodecResult;
import dev.dedupscan.report.Report;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import net.jpountz.lz4.LZ4Factory;

/**
 * The report's figures counted the plain way: one thread, whole blocks as keys, none of our code.
 */
public final class NaiveCount {
  private NaiveCount() {}

  /** The exact figures at one block size. Codecs are listed in pairs: alone, then with dedup. */
  public record Figures(
      long blocks,
      long zeroBlocks,
      long zeroBytes,
      long dataBytes,
      long uniqueBlocks,
      long uniqueBytes,
      Map<Long, Long> repeats,
      List<Long> compressed) {

    public static Figures of(BlockSizeResult result) {
      List<Long> compressed = new ArrayList<>();
      for (CodecResult codec : result.codecs()) {
        compressed.add(codec.compressedBytes().value());
        compressed.add(codec.uniqueCompressedBytes().value());
      }
      return new Figures(
          result.blocks().value(),
          result.zeroBlocks().value(),
          result.zeroBytes().value(),
          result.dataBytes().value(),
          result.uniqueBlocks().value(),
          result.uniqueBytes().value(),
          result.repeats(),
          compressed);
    }
  }

  /** Checks every result of a report against a count of these files. */
  public static void assertAgrees(Report report, List<byte[]> files) {
    assertThat(report.results()).isNotEmpty();
    assertThat(report.input().files()).isEqualTo(files.size());
    assertThat(report.input().bytes())
        .isEqualTo(files.stream().mapToLong(file -> file.length).sum());
    for (BlockSizeResult result : report.results()) {
      List<String> codecs = result.codecs().stream().map(CodecResult::codec).toList();
      assertThat(Figures.of(result))
          .as("blocks of %d", result.blockSize())
          .isEqualTo(count(files, result.blockSize(), codecs));
    }
  }

  public static List<byte[]> blocks(List<byte[]> files, int blockSize) {
    List<byte[]> blocks = new ArrayList<>();
    for (byte[] file : files) {
      for (int at = 0; at < file.length; at += blockSize) {
        blocks.add(Arrays.copyOfRange(file, at, Math.min(file.length, at + blockSize)));
      }
    }
    return blocks;
  }

  public static Figures count(List<byte[]> files, int blockSize, List<String> codecs) {
    return count(blocks(files, blockSize), codecs);
  }

  public static Figures count(List<byte[]> blocks, List<String> codecs) {
    Map<ByteBuffer, Long> references = new HashMap<>();
    long zeroBlocks = 0;
    long zeroBytes = 0;
    for (byte[] block : blocks) {
      if (isZero(block)) {
        zeroBlocks++;
        zeroBytes += block.length;
      } else {
        references.merge(ByteBuffer.wrap(block), 1L, Long::sum);
      }
    }
    long dataBytes = 0;
    long uniqueBytes = 0;
    long[] compressed = new long[2 * codecs.size()];
    Map<Long, Long> repeats = new TreeMap<>();
    for (Map.Entry<ByteBuffer, Long> entry : references.entrySet()) {
      byte[] block = entry.getKey().array();
      dataBytes += block.length * entry.getValue();
      uniqueBytes += block.length;
      repeats.merge(entry.getValue(), 1L, Long::sum);
      for (int i = 0; i < codecs.size(); i++) {
        int size = Math.min(block.length, size(codecs.get(i), block));
        compressed[2 * i] += size * entry.getValue();
        compressed[2 * i + 1] += size;
      }
    }
    return new Figures(
        blocks.size(),
        zeroBlocks,
        zeroBytes,
        dataBytes,
        references.size(),
        uniqueBytes,
        repeats,
        Arrays.stream(compressed).boxed().toList());
  }

  public static boolean isZero(byte[] block) {
    return Arrays.equals(block, new byte[block.length]);
  }

  /** A codec's true output length, from its library's one-shot call. */
  public static int size(String codec, byte[] block) {
    String[] parts = codec.split(":");
    int level = parts.length > 1 ? Integer.parseInt(parts[1]) : 0;
    return switch (parts[0]) {
      case "none" -> block.length;
      case "lz4" -> LZ4Factory.nativeInstance().fastCompressor().compress(block).length;
      case "lz4hc" ->
          LZ4Factory.nativeInstance().highCompressor(level == 0 ? 9 : level).compress(block).length;
      case "zstd" -> Zstd.compress(block, level == 0 ? 3 : level).length;
      case "deflate" -> deflatedSize(block, level == 0 ? 6 : level);
      default -> throw new IllegalArgumentException(codec);
    };
  }

  private static int deflatedSize(byte[] block, int level) {
    Deflater deflater = new Deflater(level);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (DeflaterOutputStream zlib = new DeflaterOutputStream(out, deflater)) {
      zlib.write(block);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      deflater.end();
    }
    return out.size();
  }
}
