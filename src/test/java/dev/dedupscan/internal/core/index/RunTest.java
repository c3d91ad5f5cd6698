package dev.dedupscan.internal.core.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunTest {
  private static final RunBuffers BUFFERS =
      new RunBuffers(0, List.of(new EntryShape(4096, 1, Tags.NONE)));

  private byte[] file = new byte[0];

  private static EntryCursor entries(int total) {
    Random random = new Random(total);
    return new EntryCursor(1) {
      private int made;

      @Override
      public boolean next() {
        high += random.nextLong((1L << 56) / (total + 1)) + 1;
        low = random.nextInt();
        count = 1 + random.nextInt(3);
        length = 4096;
        sizes[0] = 1 + random.nextInt(4200);
        return made++ < total;
      }

      @Override
      public void close() {}
    };
  }

  private SortedRun write(int total) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    SortedRun run =
        RunWriter.write(
            entries(total),
            (bytes, position) -> {
              int step = Math.min(bytes.remaining(), 1000);
              for (int i = 0; i < step; i++) {
                out.write(bytes.get());
              }
              return step;
            },
            0,
            BUFFERS);
    file = out.toByteArray();
    return run;
  }

  /** Reads in small, uneven steps. */
  private List<String> read(SortedRun run) throws IOException {
    Random random = new Random(1);
    return drain(
        new RunReader(
            "the run",
            (into, position) -> {
              int step =
                  Math.min(
                      1 + random.nextInt(700),
                      Math.min(into.remaining(), file.length - (int) position));
              into.put(file, (int) position, step);
              return step == 0 ? -1 : step;
            },
            run,
            new EntryShape(4096, 1, Tags.NONE),
            BUFFERS));
  }

  private static List<String> drain(EntryCursor cursor) throws IOException {
    List<String> entries = new ArrayList<>();
    try (cursor) {
      while (cursor.next()) {
        entries.add(
            cursor.high
                + " "
                + cursor.low
                + " "
                + cursor.count
                + " "
                + cursor.length
                + " "
                + cursor.sizes[0]);
      }
    }
    return entries;
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 255, 256, 257, 512, 20_000})
  void survivesShortWritesAndShortReads(int total) throws IOException {
    SortedRun run = write(total);

    assertThat(run.entries()).isEqualTo(total);
    assertThat(read(run)).isEqualTo(drain(entries(total)));
  }

  @Test
  void takesAbout12BytesAnEntry() throws IOException {
    assertThat(write(20_000).bytes()).isLessThan(12 * 20_000);
  }

  @Test
  void everyFlippedBitIsCaught() throws IOException {
    SortedRun run = write(300);
    for (int at = 0; at < file.length; at++) {
      file[at] ^= (byte) (1 << at % 8);
      assertThat(catchThrowable(() -> read(run))).isInstanceOf(DamagedFileException.class);
      file[at] ^= (byte) (1 << at % 8);
    }
  }

  @Test
  void aRunCutBetweenFramesIsCaught() throws IOException {
    SortedRun run = write(600);
    int firstFrame = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getShort();
    file = Arrays.copyOf(file, firstFrame);

    assertThatThrownBy(() -> read(run)).hasMessageContaining("the run is damaged");
    assertThatThrownBy(() -> read(new SortedRun(0, firstFrame, 256, run.checksum())))
        .hasMessageContaining("the run is damaged");
  }
}
