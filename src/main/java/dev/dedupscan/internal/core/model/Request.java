package dev.dedupscan.internal.core.model;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.figures.targets.Target;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The figures that a report is to have.
 *
 * @param targetNames the targets as typed, which is all that a saved scan keeps of them
 * @param targets their models; empty in a saved scan, until {@link #with} supplies them
 * @param without volumes whose joint deletion is to be measured
 */
public record Request(
    List<Integer> blockSizes,
    List<NamedCodec> codecs,
    List<String> targetNames,
    List<Target> targets,
    List<String> without)
    implements Serializable {
  private static final int DEFAULT_BLOCK_SIZE = 4096;
  private static final String DEFAULT_CODEC = "lz4";

  /** A codec as the user typed it, and as cuts name it. */
  public record NamedCodec(String typed, String canonical) implements Serializable {}

  /** Fills in the default block size and codec, unless targets alone were asked for. */
  public static Request of(List<Integer> blockSizes, List<String> codecs, List<Target> targets) {
    boolean targetsOnly = blockSizes.isEmpty() && codecs.isEmpty() && !targets.isEmpty();
    List<Integer> sizes =
        blockSizes.isEmpty() && !targetsOnly ? List.of(DEFAULT_BLOCK_SIZE) : blockSizes;
    List<NamedCodec> named = new ArrayList<>();
    for (String typed : codecs.isEmpty() && !targetsOnly ? List.of(DEFAULT_CODEC) : codecs) {
      named.add(new NamedCodec(typed.strip(), Codecs.canonical(typed)));
    }
    List<String> names = List.copyOf(Lists.transform(targets, Target::name));
    return new Request(List.copyOf(sizes), named, names, List.copyOf(targets), List.of());
  }

  public Request with(List<Target> otherTargets, List<String> deleted) {
    return new Request(blockSizes, codecs, targetNames, otherTargets, deleted);
  }

  /** The same, with each target in the form that release 1.0.0 recorded. */
  public Request withOlderTargets() {
    return with(
        targets.stream().map(target -> Objects.requireNonNullElse(target.older(), target)).toList(),
        without);
  }

  /** The cut behind the result at one block size. */
  public Cut cut(int blockSize) {
    return new Cut(blockSize, Tail.KEEP, Lists.transform(codecs, NamedCodec::canonical));
  }

  /** What a scan must record to answer it. */
  public List<Cut> cuts() {
    List<Cut> cuts = new ArrayList<>(Lists.transform(blockSizes, this::cut));
    targets.forEach(target -> cuts.add(target.cut()));
    return Cut.share(cuts);
  }
}
