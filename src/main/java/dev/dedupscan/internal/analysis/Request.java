package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.model.Asked;
import dev.dedupscan.internal.targets.Target;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * The figures that a report is to have.
 *
 * @param without volumes whose joint deletion is to be measured; may be empty
 */
public record Request(Asked asked, List<Target> targets, List<String> without)
    implements Serializable {
  private static final int DEFAULT_BLOCK_SIZE = 4096;
  private static final String DEFAULT_CODEC = "lz4";

  public Request {
    targets = List.copyOf(targets);
    without = List.copyOf(without);
  }

  /** Fills in the default block size and codec, unless targets alone were asked for. */
  public static Request of(List<Integer> blockSizes, List<String> codecs, List<Target> targets) {
    boolean targetsOnly = blockSizes.isEmpty() && codecs.isEmpty() && !targets.isEmpty();
    List<Integer> sizes =
        blockSizes.isEmpty() && !targetsOnly ? List.of(DEFAULT_BLOCK_SIZE) : blockSizes;
    List<Asked.NamedCodec> named = new ArrayList<>();
    for (String typed : codecs.isEmpty() && !targetsOnly ? List.of(DEFAULT_CODEC) : codecs) {
      named.add(new Asked.NamedCodec(typed.strip(), Codecs.canonical(typed)));
    }
    List<String> names = new ArrayList<>();
    for (Target target : targets) {
      names.add(target.name());
    }
    return new Request(new Asked(sizes, named, names), targets, List.of());
  }

  /** What a scan must record to answer it. */
  public List<Cut> cuts() {
    List<Cut> cuts = new ArrayList<>();
    for (int blockSize : asked.blockSizes()) {
      cuts.add(asked.cut(blockSize));
    }
    for (Target target : targets) {
      cuts.add(target.cut());
    }
    return Cut.share(cuts);
  }
}
