package dev.dedupscan.internal.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NativeMemoryTest {
  private final NativeMemory memory = new NativeMemory(13);

  @AfterEach
  void close() {
    memory.close();
  }

  @Test
  void locatesOnlyWhatExists() {
    memory.grow();
    NativeMemory.putLong(memory.locate(4096), 8, 42);

    assertThat(NativeMemory.getLong(memory.locate(4104), 0)).isEqualTo(42);
    for (long offset : new long[] {-8, 8192, 1L << 45, Long.MIN_VALUE}) {
      assertThatThrownBy(() -> memory.locate(offset)).isInstanceOf(IndexOutOfBoundsException.class);
    }
  }

  @Test
  void accessorsNeverLeaveTheirReach() {
    memory.grow();
    long place = memory.locate(0);
    NativeMemory.putLong(place, Integer.MIN_VALUE + 3 * NativeMemory.REACH + 16, 7);

    assertThat(NativeMemory.getLong(place, 16)).isEqualTo(7);
    assertThatThrownBy(() -> NativeMemory.write(place, new long[600], 513))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> NativeMemory.read(place, new long[4], 2, 3))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void nothingExistsAfterClose() {
    memory.grow();
    memory.close();

    assertThatThrownBy(() -> memory.locate(0)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(memory::grow).isInstanceOf(IllegalStateException.class);
    assertThat(memory.allocatedBytes()).isZero();
  }
}
