package dev.dedupscan.internal.core.model;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Codecs;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.Digest;
import dev.dedupscan.internal.core.block.WritePlace;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.Tags;
import dev.dedupscan.spi.Codec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The settings that decide what a scan records.
 *
 * @param catalog whether its volumes are the rows of a catalogue
 */
public record Recording(
    List<Cut> cuts, Digest digest, Sampling sampling, boolean volumes, boolean catalog)
    implements Serializable {
  public static final int MAX_CUTS = 64;

  public Recording {
    cuts = List.copyOf(cuts);
    require(
        !cuts.isEmpty() && cuts.size() <= MAX_CUTS,
        "a scan takes from 1 to %s block sizes",
        MAX_CUTS);
    for (Cut cut : cuts) {
      require(
          cut.codecs().size() <= EntryShape.MAX_CODECS,
          "a scan takes at most %s codecs",
          EntryShape.MAX_CODECS);
    }
    require(
        sampling.isExact() || !volumes,
        "figures per volume need an exact scan; drop --volumes, or --fast and the sample options");
  }

  public Recording(List<Cut> cuts, Digest digest, Sampling sampling, boolean volumes) {
    this(cuts, digest, sampling, volumes, false);
  }

  /**
   * The place of the cut whose blocks give the digests of files. One that ends at holes would tell
   * a sparse file from its full copy.
   */
  public int digestCut() {
    return Math.max(
        0, Lists.transform(cuts, cut -> cut.chunking() instanceof Chunking.AtHoles).indexOf(false));
  }

  /**
   * One sorted sequence of entries. Every cut has one for its distinct blocks and, in a sampled
   * scan, one for its sample of positions. A cut that samples its order has one for that.
   *
   * @param number its place in the index and in files
   * @param cutNumber the place of its cut in the plan
   */
  public record EntryStream(int number, int cutNumber, Cut cut, Holds holds, EntryShape shape) {}

  /** What the entries of a stream stand for. */
  public enum Holds {
    BLOCKS,
    POSITIONS,
    /** Their fingerprints end in a {@link WritePlace}. */
    ORDER
  }

  public EntryStream blockStream(int cut) {
    return stream(cut, cut, Holds.BLOCKS, volumes ? Tags.VOLUMES : Tags.NONE);
  }

  public EntryStream positionStream(int cut) {
    return stream(cuts.size() + cut, cut, Holds.POSITIONS, Tags.LEVELS);
  }

  public EntryStream orderStream(int cut) {
    int earlier = (int) cuts.subList(0, cut).stream().filter(Cut::samplesOrder).count();
    return stream(
        (sampling.isExact() ? 1 : 2) * cuts.size() + earlier,
        cut,
        Holds.ORDER,
        catalog ? Tags.VOLUMES : Tags.NONE);
  }

  private EntryStream stream(int number, int cutNumber, Holds holds, Tags tags) {
    Cut cut = cuts.get(cutNumber);
    return new EntryStream(
        number, cutNumber, cut, holds, new EntryShape(cut.blockSize(), cut.codecs().size(), tags));
  }

  /** All streams, in order of number. */
  public List<EntryStream> streams() {
    List<EntryStream> streams = new ArrayList<>();
    for (int cut = 0; cut < cuts.size(); cut++) {
      streams.add(blockStream(cut));
      if (!sampling.isExact()) {
        streams.add(positionStream(cut));
      }
      if (cuts.get(cut).samplesOrder()) {
        streams.add(orderStream(cut));
      }
    }
    streams.sort(Comparator.comparingInt(EntryStream::number));
    return streams;
  }

  public List<EntryShape> shapes() {
    return List.copyOf(Lists.transform(streams(), EntryStream::shape));
  }

  /** A saved scan has one run for each shard of each stream. */
  public int runCount() {
    return streams().size() * EntryShape.SHARDS;
  }

  /**
   * Whether the scan records these blocks with these codecs, whatever disk images it may have
   * decoded.
   */
  public boolean holds(Cut wanted) {
    return cuts.stream()
        .anyMatch(
            cut ->
                (cut.cutsLike(wanted) || cut.cutsLike(wanted.withOwnBytes(false)))
                    && cut.measuresAllOf(wanted));
  }

  /** The version of each codec that is used, by its name without a level. */
  public Map<String, String> codecVersions() {
    Map<String, String> versions = new TreeMap<>();
    for (Cut cut : cuts) {
      for (String name : cut.codecs()) {
        Codec codec = Codecs.parse(name).codec();
        versions.put(codec.name(), codec.version());
      }
    }
    return versions;
  }
}
