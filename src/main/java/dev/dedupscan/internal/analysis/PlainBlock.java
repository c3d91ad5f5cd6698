package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import java.io.Serializable;

/** A block outside any index and any volume, whose fields its owner sets. */
public final class PlainBlock implements Block, Serializable {
  public final int[] sizes;
  public BlockKind kind = BlockKind.DATA;
  public int length;
  public long references = 1;

  public PlainBlock(int codecs) {
    sizes = new int[codecs];
  }

  /** Becomes so many copies of another block. */
  public PlainBlock copying(Block other, long copies) {
    kind = other.kind();
    length = other.length();
    references = copies;
    for (int codec = 0; codec < sizes.length; codec++) {
      sizes[codec] = other.size(codec);
    }
    return this;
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
    return sizes[codec];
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
