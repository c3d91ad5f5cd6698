package dev.dedupscan.internal.store.upgrade;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import dev.dedupscan.internal.core.model.Fallback;
import java.util.List;

/**
 * The targets as release 1.0.0 recorded them, which was less than their models have needed since.
 */
final class EarlierTargets {
  private static final List<Fallback> FALLBACKS =
      List.of(
          new Fallback("", "", "The figures may be too low."),
          new Fallback(
              "zfs",
              "",
              "Blocks were sized with a newer LZ4 than that of ZFS, so the figure can be 6% too low."),
          new Fallback(
              "btrfs",
              "",
              "Holes count as written zeros unless they cover 512 KiB, so sparse files can come out several times too large."),
          new Fallback(
              "vdo",
              "",
              "Blocks are packed in random order, not that of the data, so the figure can be 13% too low."),
          new Fallback(
              "ceph",
              "compression=lz4, header=12",
              "The ends of files count as compressed, and the codec may not be Ceph's, so the figure can be 16% too low."),
          new Fallback(
              "ontap",
              "block-size=8k",
              "Dedup is counted at 8 KiB, not 4 KiB, so the figure for VM disks can be 40% too high."),
          new Fallback(
              "powermax",
              "sections=1",
              "Tracks are compressed whole, not in four sections, so the figure is usually 3 to 7% too low."));

  private EarlierTargets() {}

  /** The fallbacks as a header of today stores them. */
  static JsonArray fallbacks() {
    JsonArray all = new JsonArray();
    for (Fallback fallback : FALLBACKS) {
      JsonObject json = new JsonObject();
      json.addProperty("system", fallback.system());
      json.addProperty("rules", fallback.rules());
      json.addProperty("warning", fallback.warning());
      all.add(json);
    }
    return all;
  }
}
