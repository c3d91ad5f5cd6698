package dev.dedupscan.internal.model;

import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Tail;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The figures that a scan was asked for, in the user's words, so that a saved scan can give the
 * same report again.
 *
 * @param codecs each name as typed, with the canonical name that cuts know it by
 */
public record Asked(List<Integer> blockSizes, List<NamedCodec> codecs, List<String> targets)
    implements Serializable {
  public Asked {
    blockSizes = List.copyOf(blockSizes);
    codecs = List.copyOf(codecs);
    targets = List.copyOf(targets);
  }

  /** A codec under both its names. */
  public record NamedCodec(String typed, String canonical) implements Serializable {
    public NamedCodec {
      Objects.requireNonNull(typed);
      Objects.requireNonNull(canonical);
    }
  }

  /** The cut behind the result at one block size. */
  public Cut cut(int blockSize) {
    List<String> names = new ArrayList<>();
    for (NamedCodec codec : codecs) {
      names.add(codec.canonical);
    }
    return new Cut(blockSize, Tail.KEEP, names);
  }
}
