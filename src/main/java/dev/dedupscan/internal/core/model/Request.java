package dev.dedupscan.internal.core.model;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Tail;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** The figures that a scan was asked for, and that a report on it has by default. */
public record Request(List<Integer> blockSizes, List<NamedCodec> codecs, List<TargetSpec> targets)
    implements Serializable {
  /** A codec as the user typed it, and as cuts name it. */
  public record NamedCodec(String typed, String canonical) implements Serializable {}

  public static Request of(
      List<Integer> blockSizes, List<String> codecs, List<TargetSpec> targets) {
    List<NamedCodec> named = new ArrayList<>();
    for (String typed : codecs) {
      named.add(new NamedCodec(typed.strip(), Codecs.canonical(typed)));
    }
    return new Request(List.copyOf(blockSizes), named, List.copyOf(targets));
  }

  /** The cut behind the result at one block size. */
  public Cut cut(int blockSize) {
    return new Cut(blockSize, Tail.KEEP, Lists.transform(codecs, NamedCodec::canonical));
  }
}
