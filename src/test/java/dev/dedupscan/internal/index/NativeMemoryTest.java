package dev.dedupscan.internal.index;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class NativeMemoryTest {
  @Test
  void refusesEveryAccessOutsideItsSlabs() {
    NativeMemory memory = new NativeMemory(12);
    memory.grow();
    memory.putLong(4088, 42);
    assertThat(memory.getLong(4088)).isEqualTo(42);

    for (long offset : new long[] {-8, 4092, 4096, 1L << 44, Long.MIN_VALUE}) {
      assertThatThrownBy(() -> memory.getLong(offset))
          .isInstanceOf(IndexOutOfBoundsException.class);
    }
    assertThatThrownBy(() -> memory.move(0, 4000, 200))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(() -> memory.read(0, new long[4], 2, 3))
        .isInstanceOf(IndexOutOfBoundsException.class);

    memory.close();
    assertThatThrownBy(() -> memory.getLong(0)).isInstanceOf(IndexOutOfBoundsException.class);
    assertThatThrownBy(memory::grow).isInstanceOf(IndexOutOfBoundsException.class);
  }
}
