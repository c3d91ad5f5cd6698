package dev.dedupscan.bench;

import dev.dedupscan.internal.core.block.BlockList;
import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.CutSizer;
import dev.dedupscan.internal.core.block.Digest;
import dev.dedupscan.internal.core.block.Fingerprinter;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Hashes or sizes the JDK's module image, a mix of code and text, on one core. An operation is one
 * byte, so operations a microsecond are MB/s. Add {@code -prof gc} to see that nothing is
 * allocated.
 */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@OperationsPerInvocation(BlockBenchmark.BYTES)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@SuppressWarnings("NullAway.Init") // JMH sets the fields.
public class BlockBenchmark {
  static final int BYTES = 4 * Sizes.MIB;

  /** The data, cut into blocks. */
  @State(Scope.Thread)
  public static class Blocks {
    @Param({"512", "4096", "16384", "131072"})
    int blockSize;

    ByteBuffer data;
    BlockList list;

    @Setup
    public void cut() throws IOException {
      try (InputStream in =
          Files.newInputStream(Path.of(System.getProperty("java.home"), "lib", "modules"))) {
        in.skipNBytes(2L * BYTES);
        data = ByteBuffer.allocateDirect(BYTES).put(0, in.readNBytes(BYTES));
      }
      list = new BlockList(BYTES / blockSize + 1);
      for (int at = 0; at < BYTES; at += blockSize) {
        list.add(at, Math.min(blockSize, BYTES - at));
      }
    }
  }

  /** One digest. */
  @State(Scope.Thread)
  public static class Hashing {
    @Param({"sha1", "sha256", "xxh3"})
    String digest;

    Fingerprinter fingerprinter;

    @Setup
    public void open() {
      fingerprinter = Digest.parse(digest).newFingerprinter();
    }
  }

  /** One codec. */
  @State(Scope.Thread)
  public static class Sizing {
    @Param({"lz4", "lz4hc", "zstd:1", "zstd", "deflate", "lzw"})
    String codec;

    CutSizer sizer;
    final int[] size = new int[1];

    @Setup
    public void open(Blocks blocks) throws IOException {
      sizer = new CutSizer(new Cut(blocks.blockSize, Tail.KEEP, List.of(Codecs.canonical(codec))));
    }

    @TearDown
    public void close() {
      sizer.close();
    }
  }

  @Benchmark
  public long[] hash(Blocks blocks, Hashing hashing) {
    hashing.fingerprinter.hash(blocks.data, blocks.list);
    return blocks.list.highs;
  }

  @Benchmark
  public long compress(Blocks blocks, Sizing sizing) {
    long total = 0;
    for (int i = 0; i < blocks.list.count; i++) {
      total +=
          sizing
              .sizer
              .measure(blocks.data, blocks.list.offsets[i], blocks.list.lengths[i], sizing.size)[0];
    }
    return total;
  }
}
