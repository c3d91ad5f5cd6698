package dev.dedupscan.internal.figures.analysis;

import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.index.MergeCursor;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.figures.fold.OrderReader;
import dev.dedupscan.internal.figures.fold.ShardFold;
import java.io.IOException;
import java.util.List;

/**
 * Joins the shards of an older scan, which it is given, with those of a newer one, which it holds.
 */
final class ChangeFolds implements ShardFold<ChangeFolds> {
  final List<ChangeSection> sections;
  private final Recording recording;
  private final EntrySource newer;
  private final JoinedBlocks joined;

  ChangeFolds(
      Recording recording, EntrySource newer, VolumePairs pairs, List<ChangeSection> sections) {
    this.recording = recording;
    this.newer = newer;
    this.sections = sections;
    joined = new JoinedBlocks(pairs);
  }

  @Override
  public void addShard(EntrySource older, int shard) throws IOException {
    for (int cut = 0; cut < recording.cuts().size(); cut++) {
      int wanted = cut;
      List<ChangeSection> readers =
          sections.stream().filter(section -> section.source.cut() == wanted).toList();
      if (!readers.isEmpty()) {
        join(older, recording.blockStream(cut), shard, readers);
      }
    }
    sections.forEach(ChangeSection::endShard);
  }

  private void join(
      EntrySource older, Recording.EntryStream stream, int shard, List<ChangeSection> readers)
      throws IOException {
    try (EntryCursor first = older.open(stream.number(), shard);
        EntryCursor second = newer.open(stream.number(), shard);
        EntryCursor sample =
            MergeCursor.of(orderSamples(older, stream, shard), stream.shape().codecs())) {
      OrderReader order = new OrderReader(sample);
      joined.start(new BlockReader(first, stream), new BlockReader(second, stream));
      while (joined.next()) {
        for (int i = 0; i < readers.size(); i++) {
          readers.get(i).add(joined);
        }
        while (order.nextUpTo(joined.high, joined.block.references)) {
          for (int i = 0; i < readers.size(); i++) {
            readers.get(i).addOrdered(order);
          }
        }
      }
    }
  }

  private List<EntryCursor> orderSamples(EntrySource older, Recording.EntryStream blocks, int shard)
      throws IOException {
    if (!blocks.cut().samplesOrder()) {
      return List.of();
    }
    int number = recording.orderStream(blocks.cutNumber()).number();
    return List.of(older.open(number, shard), newer.open(number, shard));
  }

  @Override
  public void merge(ChangeFolds other) {
    for (int i = 0; i < sections.size(); i++) {
      sections.get(i).merge(other.sections.get(i));
    }
  }

  @Override
  public long heapBytes() {
    long order =
        sections.stream()
            .mapToLong(section -> section.both == null ? 0 : section.both.heapBytes())
            .sum();
    return (1L + sections.size()) * ChangeSection.BYTES_PER_VOLUME * joined.volumes.length + order;
  }
}
