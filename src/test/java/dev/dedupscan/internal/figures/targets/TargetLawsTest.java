package dev.dedupscan.internal.figures.targets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Cut;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What the engine relies on, for every target. */
class TargetLawsTest {
  static Stream<String> targets() {
    return Stream.concat(
        TargetDefinition.BUILT_IN.stream(),
        Stream.of(
            "zfs:dedup=on,compression=zstd,layout=raidz2,width=7",
            "vdo:dedup=off",
            "vsan-osa:max-references=100"));
  }

  private static List<Block> blocks(Target target, int count) {
    Random random = new Random(4);
    Cut cut = target.model().cut();
    List<Block> blocks = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int real = random.nextBoolean() ? cut.blockSize() : 1 + random.nextInt(cut.blockSize());
      int length = cut.tail().paddedLength(real, random.nextBoolean(), cut);
      BlockKind kind = BlockKind.values()[i % 10 < 3 ? i % 10 : 0];
      long references = 1 + random.nextLong(1L << random.nextInt(34));
      blocks.add(TestBlock.of(kind, length, references, random.ints(3, 1, length + 40).toArray()));
    }
    return blocks;
  }

  private static <T> T shipped(T value, Class<T> type) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(value);
    }
    return type.cast(
        new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
  }

  @ParameterizedTest
  @MethodSource("targets")
  void figuresSurviveReorderingSplittingAndShipping(String typed) throws Exception {
    Target target = shipped(Targets.parse(typed), Target.class);
    List<Block> blocks = blocks(target, 2000);
    TargetFold whole = TestBlock.fold(typed, blocks);
    Collections.shuffle(blocks, new Random(5));
    TargetFold merged = new TargetFold(target.model());
    assertThat(merged.allocatedBytes()).isZero();
    for (int from = 0; from < blocks.size(); from += 500) {
      TargetFold part = new TargetFold(target.model());
      blocks.subList(from, from + 500).forEach(part::add);
      merged.merge(shipped(part, TargetFold.class));
    }
    assertThat(merged.allocatedBytes()).isPositive().isEqualTo(whole.allocatedBytes());
    assertThat(merged.details(TestBlock.facts(9))).isEqualTo(whole.details(TestBlock.facts(9)));
    assertThat(merged.histogram()).isEqualTo(whole.histogram());
    long costs =
        blocks.stream().mapToLong(block -> target.model().cost(block, block.references)).sum();
    if (target.parameters().containsKey("buckets")
        || target.parameters().containsKey("pack-size")) {
      assertThat(whole.allocatedBytes()).isBetween(costs, 2 * costs);
    } else {
      assertThat(whole.allocatedBytes()).isEqualTo(costs);
    }
  }

  @ParameterizedTest
  @MethodSource("targets")
  void costStartsAtZeroAndNeverFalls(String typed) {
    Target target = Targets.parse(typed);
    for (Block block : blocks(target, 40)) {
      long[] costs =
          LongStream.range(0, 600).map(copies -> target.model().cost(block, copies)).toArray();
      assertThat(costs).startsWith(0).isSorted();
      if (!target.model().deduplicates()) {
        assertThat(costs[599]).isEqualTo(599 * costs[1]);
      }
    }
  }
}
