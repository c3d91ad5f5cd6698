package dev.dedupscan.internal.analysis;

import com.google.common.primitives.Ints;
import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Tally;
import dev.dedupscan.internal.targets.BlockSum;
import dev.dedupscan.internal.util.LongArrays;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.report.VolumeBreakdown;
import dev.dedupscan.report.VolumeBreakdown.Volume;
import java.io.Serializable;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Divides stored space among volumes. A block's cost is shared by references, in whole bytes and
 * 2^-24ths of a byte; integer sums make the outcome independent of order.
 */
final class VolumeFold implements Serializable {
  static final int BYTES_PER_VOLUME = 6 * Long.BYTES;

  private static final int FRACTION_BITS = 24;

  private final BlockSum.Cost cost;
  private final BitSet removed;
  private final long[] emptyBytes;
  private final long[] dataBytes;
  private final long[] alone;
  private final long[] exclusive;
  private final long[] share;
  private final long[] shareFraction;
  long total;
  private long freed;

  /** Whether some deletion may free more than is said. */
  boolean understated;

  VolumeFold(int volumes, BitSet removed, BlockSum.Cost cost) {
    this.cost = cost;
    this.removed = removed;
    emptyBytes = new long[volumes];
    dataBytes = new long[volumes];
    alone = new long[volumes];
    exclusive = new long[volumes];
    share = new long[volumes];
    shareFraction = new long[volumes];
  }

  void add(Tally tally, Block amounts) {
    for (int i = 0; i < amounts.volumeCount; i++) {
      if (tally == Tally.DATA_BYTES) {
        dataBytes[amounts.volumes[i]] += amounts.volumeReferences[i];
      } else if (tally == Tally.EMPTY_PADDING) {
        emptyBytes[amounts.volumes[i]] -= amounts.volumeReferences[i];
      }
    }
  }

  void add(Block block) {
    long all = 0;
    long kept = 0;
    long mostKept = 0;
    long most = 0;
    long secondMost = 0;
    for (int i = 0; i < block.volumeCount; i++) {
      long own = block.volumeReferences[i];
      all += own;
      secondMost = Math.max(secondMost, Math.min(most, own));
      most = Math.max(most, own);
      if (!removed.get(block.volumes[i])) {
        kept += own;
        mostKept = Math.max(mostKept, own);
      }
    }
    long whole = cost.of(block, block.references);
    total += whole;
    freed += whole - costOfRest(block, all - kept, kept, mostKept);
    for (int i = 0; i < block.volumeCount; i++) {
      int volume = block.volumes[i];
      long own = block.volumeReferences[i];
      emptyBytes[volume] += block.kind == BlockKind.DATA ? 0 : own * block.length;
      alone[volume] += cost.of(block, own);
      exclusive[volume] +=
          whole - costOfRest(block, own, all - own, own == most ? secondMost : most);
      double part = whole * ((double) own / all);
      long bytes = own == all ? whole : (long) part;
      long fraction =
          shareFraction[volume] + (own == all ? 0 : (long) ((part - bytes) * (1 << FRACTION_BITS)));
      share[volume] += bytes + (fraction >>> FRACTION_BITS);
      shareFraction[volume] = fraction & (1 << FRACTION_BITS) - 1;
    }
  }

  /**
   * The cost once some volumes' references are gone. A file that several of the rest reach is
   * stored only once, and counts do not always tell which references those are; then this is the
   * most that the rest can cost.
   */
  private long costOfRest(Block block, long gone, long rest, long mostInOneVolume) {
    long most = Math.min(rest, block.references);
    long fewest = Math.min(most, Math.max(block.references - gone, mostInOneVolume));
    long restCost = cost.of(block, most);
    understated |= fewest < most && cost.of(block, fewest) < restCost;
    return restCost;
  }

  void merge(VolumeFold other) {
    LongArrays.add(emptyBytes, other.emptyBytes);
    LongArrays.add(dataBytes, other.dataBytes);
    LongArrays.add(alone, other.alone);
    LongArrays.add(exclusive, other.exclusive);
    LongArrays.add(share, other.share);
    LongArrays.add(shareFraction, other.shareFraction);
    total += other.total;
    freed += other.freed;
    understated |= other.understated;
  }

  /** The figures, scaled to {@code storedBytes} where packing makes that more than the costs. */
  VolumeBreakdown breakdown(List<String> names, long storedBytes) {
    List<Integer> byName = Ints.asList(IntStream.range(0, names.size()).toArray());
    byName.sort(Comparator.comparing(names::get));
    long[] attributed = apportion(byName, storedBytes);
    List<Volume> volumes = new ArrayList<>();
    List<String> without = new ArrayList<>();
    long shared = storedBytes;
    long exclusiveSoFar = 0;
    for (int volume : byName) {
      // Scaling the running sum keeps rounding from showing up as shared bytes.
      exclusiveSoFar += exclusive[volume];
      long own = scale(exclusiveSoFar, storedBytes) - (storedBytes - shared);
      shared -= own;
      long data = dataBytes[volume];
      long size = data + emptyBytes[volume];
      long byItself = Math.max(own, scale(alone[volume], storedBytes));
      volumes.add(new Volume(names.get(volume), size, data, byItself, own, attributed[volume]));
      if (removed.get(volume)) {
        without.add(names.get(volume));
      }
    }
    long freedBytes = scale(freed, storedBytes);
    VolumeBreakdown.Removal removal =
        new VolumeBreakdown.Removal(without, freedBytes, storedBytes - freedBytes);
    return new VolumeBreakdown(volumes, shared, without.isEmpty() ? null : removal);
  }

  /** Whole bytes in proportion to the shares, with the largest remainders rounded up. */
  private long[] apportion(List<Integer> byName, long storedBytes) {
    BigInteger[] parts = new BigInteger[share.length];
    BigInteger sum = BigInteger.ZERO;
    for (int volume = 0; volume < parts.length; volume++) {
      parts[volume] =
          BigInteger.valueOf(share[volume])
              .shiftLeft(FRACTION_BITS)
              .add(BigInteger.valueOf(shareFraction[volume]));
      sum = sum.add(parts[volume]);
    }
    long[] bytes = new long[parts.length];
    if (sum.signum() == 0) {
      return bytes;
    }
    long left = storedBytes;
    for (int volume = 0; volume < parts.length; volume++) {
      BigInteger[] split =
          parts[volume].multiply(BigInteger.valueOf(storedBytes)).divideAndRemainder(sum);
      bytes[volume] = split[0].longValueExact();
      parts[volume] = split[1];
      left -= bytes[volume];
    }
    List<Integer> byRemainder = new ArrayList<>(byName);
    byRemainder.sort((one, other) -> parts[other].compareTo(parts[one]));
    for (int volume : byRemainder.subList(0, (int) left)) {
      bytes[volume]++;
    }
    return bytes;
  }

  private long scale(long bytes, long storedBytes) {
    return total == 0 ? bytes : Sizes.scale(bytes, storedBytes, total, RoundingMode.DOWN);
  }
}
