package dev.dedupscan.internal.model;

import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.Digest;
import dev.dedupscan.internal.index.EntryShape;
import dev.dedupscan.internal.util.InvalidSettingException;
import dev.dedupscan.spi.Codec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/**
 * The settings that decide what a scan records.
 *
 * <p>Stream {@code i} holds the blocks of cut {@code i}. With volumes, an entry's tag is twice its
 * volume, plus one if another volume had already counted the file. In a sampled scan, stream {@code
 * cuts + i} holds the sampled positions of cut {@code i}, tagged with their level.
 */
public record ScanPlan(List<Cut> cuts, Digest digest, Sampling sampling, boolean volumes)
    implements Serializable {
  public static final int MAX_CUTS = 64;

  public ScanPlan {
    cuts = List.copyOf(cuts);
    Objects.requireNonNull(digest);
    if (cuts.isEmpty() || cuts.size() > MAX_CUTS) {
      throw new InvalidSettingException("a scan takes from 1 to %s block sizes", MAX_CUTS);
    }
    for (Cut cut : cuts) {
      if (cut.codecs().size() > EntryShape.MAX_CODECS) {
        throw new InvalidSettingException("a scan takes at most %s codecs", EntryShape.MAX_CODECS);
      }
    }
    if (!sampling.isExact() && volumes) {
      throw new InvalidSettingException(
          "figures per volume need an exact scan; drop --volumes, or --fast and the sample options");
    }
  }

  public static int tag(int volume, boolean repeat) {
    return 2 * volume + (repeat ? 1 : 0);
  }

  public static int volumeOf(int tag) {
    return tag >>> 1;
  }

  public static boolean isRepeat(int tag) {
    return (tag & 1) != 0;
  }

  public int positionStream(int cut) {
    return cuts.size() + cut;
  }

  public Cut cutOf(int stream) {
    return cuts.get(stream % cuts.size());
  }

  public int streams() {
    return cuts.size() * (sampling.isExact() ? 1 : 2);
  }

  public List<EntryShape> shapes() {
    List<EntryShape> shapes = new ArrayList<>();
    for (int stream = 0; stream < streams(); stream++) {
      Cut cut = cutOf(stream);
      shapes.add(
          new EntryShape(cut.blockSize(), cut.codecs().size(), volumes || stream >= cuts.size()));
    }
    return shapes;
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
