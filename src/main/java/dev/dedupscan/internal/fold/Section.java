package dev.dedupscan.internal.fold;

import dev.dedupscan.internal.analysis.Fold;
import dev.dedupscan.internal.analysis.VolumeFold;
import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.report.VolumeBreakdown;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The folds behind one result or one target, over the blocks of one cut. */
public abstract class Section implements Fold<Section> {
  public final CutColumns binding;
  public final Tallies tallies = new Tallies();
  private final @Nullable VolumeFold volumes;

  public Section(CutColumns binding, @Nullable VolumeFold volumes) {
    this.binding = binding;
    this.volumes = volumes;
  }

  public final void add(Tally tally, Block amounts) {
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
  public abstract void report(ReportParts figures, List<String> volumeNames, long files);

  /** Whether the volumes' figures include a share of space that belongs to no one block. */
  public final boolean spreadsPackingLoss(long storedBytes) {
    return volumes != null && volumes.totalCost() != storedBytes;
  }

  public final boolean understatesDeletions() {
    return volumes != null && volumes.understated;
  }

  public final @Nullable VolumeBreakdown breakdown(List<String> names, long storedBytes) {
    return volumes == null ? null : volumes.breakdown(names, storedBytes);
  }
}
