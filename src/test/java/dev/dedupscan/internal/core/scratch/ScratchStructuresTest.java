package dev.dedupscan.internal.core.scratch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.testing.TestData;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScratchStructuresTest {
  @TempDir Path directory;
  private int scratchFiles;

  private Path newFile() {
    return directory.resolve("scratch-" + scratchFiles++);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 9, 19})
  void keyTableEqualsHashMapOnTheHeapAndInAFile(int heapBits) throws IOException {
    Random random = new Random(heapBits);
    Map<List<Long>, Long> expected = new HashMap<>();
    try (KeyTable table = new KeyTable(this::newFile, 24L << heapBits)) {
      for (int i = 0; i < 30_000; i++) {
        long high = random.nextInt(3) - 1;
        long low = (long) random.nextInt(5_000) << 32 * random.nextInt(2);
        long value = i % 3 == 0 ? 0 : random.nextLong();
        long old = expected.getOrDefault(List.of(high, low), -1L);
        assertThat(table.get(high, low)).isEqualTo(old);
        assertThat(table.put(high, low, value)).isEqualTo(old);
        expected.put(List.of(high, low), value);
      }
      for (Map.Entry<List<Long>, Long> entry : expected.entrySet()) {
        assertThat(table.get(entry.getKey().get(0), entry.getKey().get(1)))
            .isEqualTo(entry.getValue());
      }
    }
    assertThat(scratchFiles > 0).isEqualTo(heapBits < 19);
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void spoolEqualsDequeWhileItSpills() throws IOException {
    Random random = new Random(1);
    Deque<byte[]> expected = new ArrayDeque<>();
    try (Spool spool = new Spool(this::newFile, 8192)) {
      for (int i = 0; i < 20_000; i++) {
        // It grows for a while, and then runs empty several times.
        if (random.nextInt(5) < (i % 5_000 < 2_000 ? 3 : 1)) {
          byte[] record = TestData.noise(i, random.nextInt(i % 100 == 0 ? 10_000 : 300));
          spool.add(record);
          expected.add(record);
        } else if (random.nextBoolean()) {
          assertThat(spool.pop()).isEqualTo(expected.pollLast());
        } else {
          assertThat(spool.poll()).isEqualTo(expected.poll());
        }
      }
    }
    assertThat(scratchFiles).isOne();
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void spareHeapKeepsALargeTableOffTheDisk() throws IOException {
    try (KeyTable table = KeyTable.withSpareHeap(this::newFile, 64 << 20)) {
      for (int key = 0; key < 500_000; key++) {
        assertThat(key > 1000 || table.borrowedBytes() == 0).isTrue();
        table.put(key, 0, key);
      }
      assertThat(scratchFiles).isZero();
      assertThat(table.borrowedBytes()).isBetween(1L, 64L << 20);
    }
  }
}
