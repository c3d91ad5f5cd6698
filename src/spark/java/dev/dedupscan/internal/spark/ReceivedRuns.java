package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.MergeCursor;
import dev.dedupscan.internal.core.index.RunStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * The batches that one reducer has received, in any order and number. A few stay on the heap; the
 * rest are merged into runs on the local disk. Not thread-safe.
 */
final class ReceivedRuns implements EntrySource {
  private final RunStore store;
  private final int fanIn;
  private final long heapLimit;
  private final Map<Integer, List<byte[]>> held = new HashMap<>();
  private long heldBytes;

  ReceivedRuns(RunStore store, int fanIn, long heapLimit) {
    this.store = store;
    this.fanIn = fanIn;
    this.heapLimit = heapLimit;
  }

  void add(int run, byte[] batch) throws IOException {
    List<byte[]> batches = held.computeIfAbsent(run, unused -> new ArrayList<>());
    batches.add(batch);
    heldBytes += batch.length;
    if (batches.size() == fanIn) {
      stage(run);
    }
    if (heldBytes > heapLimit) {
      for (int each : List.copyOf(held.keySet())) {
        stage(each);
      }
    }
  }

  private void stage(int run) throws IOException {
    store.append(
        run / EntryShape.SHARDS,
        run % EntryShape.SHARDS,
        MergeCursor.of(cursors(run), shape(run).codecs()));
    for (byte[] batch : Objects.requireNonNull(held.remove(run))) {
      heldBytes -= batch.length;
    }
  }

  @Override
  public EntryCursor open(int stream, int shard) throws IOException {
    int run = stream * EntryShape.SHARDS + shard;
    List<EntryCursor> cursors = store.open(stream, shard);
    cursors.addAll(cursors(run));
    return MergeCursor.of(cursors, shape(run).codecs());
  }

  private List<EntryCursor> cursors(int run) {
    List<EntryCursor> cursors = new ArrayList<>();
    for (byte[] batch : held.getOrDefault(run, List.of())) {
      cursors.add(ShuffleRecords.open(batch, shape(run), store.buffers()));
    }
    return cursors;
  }

  private EntryShape shape(int run) {
    return store.shapes().get(run / EntryShape.SHARDS);
  }
}
