package dev.dedupscan.internal.targets;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A block with given sizes. The last size stands for any further codec. */
final class TestBlock implements Block {
  private final BlockKind kind;
  private final int length;
  private final long references;
  private final int[] sizes;

  TestBlock(BlockKind kind, int length, long references, int... sizes) {
    this.kind = kind;
    this.length = length;
    this.references = references;
    this.sizes = sizes.clone();
  }

  static Block data(int length, long references, int... sizes) {
    return new TestBlock(BlockKind.DATA, length, references, sizes);
  }

  static TargetFold fold(String target, List<Block> blocks) {
    TargetFold fold = Targets.parse(target).newFold();
    blocks.forEach(fold::add);
    return fold;
  }

  static long allocated(String target, Block... blocks) {
    return fold(target, List.of(blocks)).allocatedBytes();
  }

  static Map<String, Long> details(TargetFold fold, long files) {
    return fold.details(files).stream()
        .collect(Collectors.toMap(detail -> detail.key(), detail -> detail.figure().value()));
  }

  @Override
  public BlockKind kind() {
    return kind;
  }

  @Override
  public int length() {
    return length;
  }

  @Override
  public long references() {
    return references;
  }

  @Override
  public int size(int codec) {
    return sizes[Math.min(codec, sizes.length - 1)];
  }

  @Override
  public int volumeCount() {
    return 0;
  }

  @Override
  public int volume(int i) {
    throw new IndexOutOfBoundsException(i);
  }

  @Override
  public long volumeReferences(int i) {
    throw new IndexOutOfBoundsException(i);
  }
}
