package dev.dedupscan.bench;

import dev.dedupscan.FingerprintCounter;
import java.io.IOException;

/** dedupscan's spilling counter. */
final class SpillingAdapter implements CountingMap {
  private final FingerprintCounter counter;

  private final boolean batched;

  SpillingAdapter(long budget, boolean batched) {
    this.batched = batched;
    counter = new FingerprintCounter(budget);
  }

  @Override
  public Writer writer() {
    return batched ? new BatchingWriter(counter::addAll) : counter::add;
  }

  @Override
  public void finish() throws IOException {
    counter.finish();
  }

  @Override
  public long get(long high, int low) {
    throw new UnsupportedOperationException("the spilling counter has no look-up");
  }

  @Override
  public long bytes() {
    return counter.spilledBytes();
  }

  @Override
  public void close() throws IOException {
    counter.close();
  }
}
