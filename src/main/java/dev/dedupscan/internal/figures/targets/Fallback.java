package dev.dedupscan.internal.figures.targets;

import java.util.Map;

/**
 * How to predict a system from a scan that holds plain blocks, and not all that the system's model
 * needs.
 *
 * @param rules the rules to use in place of the model, as {@code key=value,...}. With none, the
 *     model is used on its {@linkplain Cut#simplified simplified} cut.
 * @param warning a sentence on what that does to the figures
 */
record Fallback(String rules, String warning) {
  private static final Map<String, Fallback> BY_SYSTEM =
      Map.of(
          "zfs",
              new Fallback(
                  "",
                  "Blocks were sized with a newer LZ4 than that of ZFS, so the figure can be 6% too low."),
          "btrfs",
              new Fallback(
                  "",
                  "Holes count as written zeros unless they cover 512 KiB, so sparse files can come out several times too large."),
          "vdo",
              new Fallback(
                  "",
                  "Blocks are packed in random order, not that of the data, so the figure can be 13% too low."),
          "ceph",
              new Fallback(
                  "compression=lz4, header=12",
                  "The ends of files count as compressed, and the codec may not be Ceph's, so the figure can be 16% too low."),
          "ontap",
              new Fallback(
                  "block-size=8k",
                  "Dedup is counted at 8 KiB, not 4 KiB, so the figure for VM disks can be 40% too high."),
          "powermax",
              new Fallback(
                  "sections=1",
                  "Tracks are compressed whole, not in four sections, so the figure is usually 3 to 7% too low."));

  /** The fallback of a built-in target, or that of any other. */
  static Fallback of(String system) {
    return BY_SYSTEM.getOrDefault(system, new Fallback("", "The figures may be too low."));
  }
}
