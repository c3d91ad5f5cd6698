package dev.dedupscan.internal.figures.render;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.TargetResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Targets and their trust in the words of someone who does not run the command. */
final class PlainNames {
  private static final Map<String, String> SYSTEMS =
      Map.ofEntries(
          Map.entry("zfs", "ZFS"),
          Map.entry("btrfs", "Btrfs"),
          Map.entry("vdo", "Linux VDO"),
          Map.entry("xtremiox1", "Dell XtremIO X1"),
          Map.entry("xtremiox2", "Dell XtremIO X2"),
          Map.entry("vmax", "Dell VMAX"),
          Map.entry("powermax", "Dell PowerMax"),
          Map.entry("vsanosa", "VMware vSAN (original)"),
          Map.entry("vsanesa", "VMware vSAN (express)"),
          Map.entry("ceph", "Ceph"),
          Map.entry("ontap", "NetApp ONTAP"),
          Map.entry("restic", "restic"),
          Map.entry("borg", "BorgBackup"),
          Map.entry("kopia", "Kopia"),
          Map.entry("pbs", "Proxmox Backup Server"),
          Map.entry("veeam", "Veeam"),
          Map.entry("windowsdedup", "Windows Data Deduplication"));

  private final Multiset<String> used = HashMultiset.create();

  PlainNames(List<TargetResult> targets) {
    targets.forEach(target -> used.add(describe(target)));
  }

  /** Such as {@code ZFS with zstd and dedup}, with what was typed if two would read the same. */
  String of(TargetResult target) {
    String name = describe(target);
    return PlainText.of(used.count(name) > 1 ? name + " (" + target.target() + ")" : name);
  }

  static String system(TargetResult target) {
    String typed = target.target().replaceFirst("(?s):[^/\\\\]*$", "").strip();
    String file = typed.replaceFirst("(?s).*[/\\\\]", "").replaceFirst("(?i)\\.toml$", "");
    return PlainText.of(
        SYSTEMS.getOrDefault(typed.toLowerCase(Locale.ROOT).replaceAll("[-_\\s]", ""), file));
  }

  private static String describe(TargetResult target) {
    String system = system(target);
    Map<String, String> parameters = target.parameters();
    if (system.equals("ZFS")) {
      return system + zfs(parameters);
    }
    if (system.equals("Btrfs")) {
      return system + " with " + codec(parameters.getOrDefault("compress-force", "no"));
    }
    String settings = target.target().replaceFirst("(?s)^(.*[/\\\\])?[^:]*:?", "").strip();
    return settings.isEmpty() ? system : system + " with " + settings.replace(",", ", ");
  }

  private static String zfs(Map<String, String> parameters) {
    List<String> features = new ArrayList<>();
    features.add(codec(parameters.getOrDefault("compression", "lz4")));
    if ("on".equals(parameters.get("dedup"))) {
      features.add("dedup");
    }
    String zvol = parameters.get("volblocksize");
    String records = parameters.getOrDefault("recordsize", "128k");
    if (zvol != null || !records.equals("128k")) {
      String size = Numbers.blockSize((int) Sizes.parse(zvol != null ? zvol : records));
      features.add(size + (zvol != null ? " volume blocks" : " records"));
    }
    String last = features.remove(features.size() - 1);
    String with =
        " with " + (features.isEmpty() ? "" : String.join(", ", features) + " and ") + last;
    String layout = parameters.getOrDefault("layout", "stripe");
    String width = parameters.getOrDefault("width", "2");
    return switch (layout) {
      case "stripe" -> with;
      case "mirror" -> with + (width.equals("2") ? ", mirrored" : ", mirrored " + width + " ways");
      default -> with + ", on " + layout.replace("raidz", "RAID-Z") + " of " + width + " disks";
    };
  }

  /** A level goes without saying where it is the codec's usual one. */
  private static String codec(String name) {
    return switch (name) {
      case "off", "no" -> "no compression";
      case "zstd-3", "zstd:3", "zlib:3", "gzip-6" -> name.substring(0, 4);
      default -> name;
    };
  }

  static String trust(TargetResult target) {
    return switch (target.trust()) {
      case VERIFIED -> "checked against the real system";
      case FROM_SOURCE -> "modelled on the system's source code";
      case APPROXIMATE -> "approximate, from published descriptions";
    };
  }
}
