package dev.dedupscan.internal.index;

/**
 * Hands out native memory in numbered units of one size. Any freed unit serves any later request,
 * so memory never fragments. Unit 0 is never handed out and means "none". Thread-safe.
 */
final class UnitPool implements AutoCloseable {
  final NativeMemory memory;

  private final int unitBits;
  private int fresh = 1;
  private int firstFree;
  private volatile long usedBytes;

  UnitPool(int unitBits, int slabBits) {
    this.unitBits = unitBits;
    this.memory = new NativeMemory(slabBits);
  }

  long offset(int unit) {
    return (long) unit << unitBits;
  }

  /** Returns a unit of undefined content. */
  synchronized int take() {
    int unit = firstFree;
    if (unit != 0) {
      firstFree = memory.getInt(offset(unit));
    } else {
      unit = fresh;
      if (offset(unit) >= memory.size()) {
        memory.grow();
      }
      fresh = Math.incrementExact(fresh);
    }
    usedBytes += offset(1);
    return unit;
  }

  synchronized void give(int unit) {
    memory.putInt(offset(unit), firstFree);
    firstFree = unit;
    usedBytes -= offset(1);
  }

  long usedBytes() {
    return usedBytes;
  }

  synchronized long allocatedBytes() {
    return memory.size();
  }

  @Override
  public synchronized void close() {
    memory.close();
  }
}
