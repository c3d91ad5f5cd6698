package dev.dedupscan.internal.block;

import static dev.dedupscan.internal.util.InvalidSettingException.require;

import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import dev.dedupscan.internal.util.Sizes;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * One way of cutting files into blocks, with the codecs that size them. Each cut has its own index,
 * and all are fed from one read.
 *
 * @param codecs names in the form of {@link Codecs#canonical}; may be empty
 */
public record Cut(int blockSize, Tail tail, List<String> codecs) implements Serializable {
  public static final int MIN_BLOCK_SIZE = 512;
  public static final int MAX_BLOCK_SIZE = 16 * Sizes.MIB;

  public Cut {
    checkBlockSize(blockSize);

    codecs = List.copyOf(codecs);
  }

  public static int checkBlockSize(long bytes) {
    require(
        bytes >= MIN_BLOCK_SIZE && bytes <= MAX_BLOCK_SIZE,
        "block size %s is out of range; choose one from 512 to 16m",
        Sizes.asOption(bytes));
    return (int) bytes;
  }

  /** Whether both cuts yield the same blocks from any file, whatever their codecs. */
  public boolean cutsLike(Cut other) {
    return blockSize == other.blockSize && tail == other.tail;
  }

  /** The place of the cut that yields the same blocks as this one, or -1. */
  public int indexIn(List<Cut> cuts) {
    return Lists.transform(cuts, this::cutsLike).indexOf(true);
  }

  /** For each of another cut's codecs, its place among the codecs of this one. */
  public int[] columnsOf(Cut other) {
    return Ints.toArray(Lists.transform(other.codecs, codecs::indexOf));
  }

  /** For messages, such as "padded blocks of 8k sized with lz4". */
  public String describe() {
    String sized = codecs.isEmpty() ? "" : " sized with " + String.join(" and ", codecs);
    return (tail == Tail.KEEP ? "" : "padded ") + "blocks of " + Sizes.asOption(blockSize) + sized;
  }

  /** Joins the cuts that yield the same blocks, so that each block is hashed once. */
  public static List<Cut> share(List<Cut> wanted) {
    List<Cut> shared = new ArrayList<>();
    for (Cut cut : wanted) {
      int at = cut.indexIn(shared);
      Set<String> codecs = new LinkedHashSet<>(at < 0 ? List.of() : shared.remove(at).codecs);
      codecs.addAll(cut.codecs);
      shared.add(
          at < 0 ? shared.size() : at, new Cut(cut.blockSize, cut.tail, List.copyOf(codecs)));
    }
    return List.copyOf(shared);
  }
}
