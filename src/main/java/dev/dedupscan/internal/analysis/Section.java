package dev.dedupscan.internal.analysis;

import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The folds behind one result or one target, over the blocks of one cut. */
abstract class Section implements Fold<Section> {
  private static final long serialVersionUID = 1;

  final Binding binding;
  final Tallies tallies = new Tallies();
  private final @Nullable VolumeFold volumes;

  Section(Binding binding, @Nullable VolumeFold volumes) {
    this.binding = binding;
    this.volumes = volumes;
  }

  final void add(Tally tally, Block amounts) {
    tallies.add(tally, amounts);
    if (volumes != null) {
      volumes.add(tally, amounts);
    }
  }

  @Override
  public void add(Block block) {
    tallies.add(block);
    if (volumes != null) {
      volumes.add(block);
    }
  }

  @Override
  public void merge(Section other) {
    tallies.merge(other.tallies);
    if (volumes != null && other.volumes != null) {
      volumes.merge(other.volumes);
    }
  }

  /** Adds its figures, once every shard has been added or merged in. */
  abstract void report(Figures figures, List<String> volumeNames, long files);

  /** Whether the volumes' figures include a share of space that belongs to no one block. */
  final boolean spreadsPackingLoss(long storedBytes) {
    return volumes != null && volumes.totalCost() != storedBytes;
  }

  final boolean understatesDeletions() {
    return volumes != null && volumes.understated;
  }

  final @Nullable VolumeBreakdown breakdown(List<String> names, long storedBytes) {
    return volumes == null ? null : volumes.breakdown(names, storedBytes);
  }
}
