package dev.dedupscan.internal.session;

/** A chunk spans several ranges and holes. */
class LargeChunksTest extends ContentCutTest {
  LargeChunksTest() {
    super(100_000, 400_000, 1_500_000, false);
  }
}
