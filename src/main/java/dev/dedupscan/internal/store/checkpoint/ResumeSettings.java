package dev.dedupscan.internal.store.checkpoint;

import static dev.dedupscan.internal.core.util.InvalidSettingException.require;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.model.Request;
import dev.dedupscan.internal.core.model.ScanPlan;
import dev.dedupscan.internal.core.settings.ScanConfig;
import dev.dedupscan.internal.source.os.PathNames;
import dev.dedupscan.internal.source.walk.WalkOptions;
import dev.dedupscan.internal.store.format.CommonFields;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/**
 * The settings that decide a scan's figures, which a resumed scan must therefore repeat. Their keys
 * and the spelling of their values are part of the file format.
 *
 * <p>An option that format 1 lacks is added with {@link #addLater}. It is stored only when it
 * differs from its default, and is then a feature that the checkpoint requires. So older
 * checkpoints still resume, and older releases refuse only those that use it.
 */
public final class ResumeSettings {
  private static final String CUTS = "--target needing";
  private static final int SHOWN_CHARACTERS = 300;

  private final Map<String, String> values = new LinkedHashMap<>();
  private final Map<String, String> laterDefaults = new HashMap<>();

  public ResumeSettings(ScanConfig config) {
    ScanPlan plan = config.plan();
    WalkOptions walk = config.inputs().walk();
    add("--block-size", config.request().blockSizes());
    add("--codec", Lists.transform(config.request().codecs(), Request.NamedCodec::canonical));
    add(CUTS, Lists.transform(plan.cuts(), ResumeSettings::describe));
    add("--hash", plan.digest().label());
    add("--index-sample", plan.sampling().index());
    add("--compress-sample", plan.sampling().compress());
    add("--volumes", walk.volumes().name().toLowerCase(Locale.ROOT));
    add("paths", sorted(walk.paths(), true));
    add("volumes named after", sorted(plan.volumes() ? walk.paths() : List.of(), false));
    add("--files-from", sorted(walk.pathLists(), true));
    add("--exclude", new TreeSet<>(walk.excludes()));
    add("--one-file-system", walk.oneFileSystem());
    add("--min-size", walk.minSize());
    add("--skip-nothing", walk.skipNothing());
    add("--read-holes", config.inputs().read().readHoles());
    add("--images", config.inputs().decodeImages() ? "auto" : "raw");
    add("--allow-outside-images", config.inputs().allowOutsideImages());
    addLater("--volumes depth", walk.volumeDepth(), 1);
    addLater("--count-bases", config.inputs().countBases(), false);
    addLater("--skip-free-space", config.inputs().inside().skipFreeSpace(), false);
    addLater("--align-partitions", config.inputs().inside().alignPartitions(), false);
  }

  private void add(String key, Object value) {
    values.put(key, value.toString());
  }

  ResumeSettings addLater(String key, Object value, Object byDefault) {
    add(key, value);
    laterDefaults.put(key, byDefault.toString());
    return this;
  }

  private static String describe(Cut cut) {
    Chunking chunking = cut.chunking();
    return cut.blockSize()
        + " "
        + CommonFields.tailName(cut.tail())
        + " "
        + cut.codecs()
        + (chunking == null ? "" : " " + chunking.label())
        + (cut.samplesOrder() ? " order" : "");
  }

  /** The order of paths decides no figure, and a shell's glob orders them by its locale. */
  private static Set<String> sorted(List<Path> paths, boolean absolute) {
    Set<String> names = new TreeSet<>();
    for (Path path : paths) {
      names.add(PathNames.name(absolute ? path.toAbsolutePath().normalize() : path));
    }
    return names;
  }

  Map<String, String> stored() {
    return Maps.filterEntries(
        values, setting -> !setting.getValue().equals(laterDefaults.get(setting.getKey())));
  }

  Set<String> requiredFeatures() {
    return Sets.intersection(stored().keySet(), knownFeatures());
  }

  Set<String> knownFeatures() {
    return laterDefaults.keySet();
  }

  boolean hasCutsOf(Map<String, String> stored) {
    return Objects.equals(values.get(CUTS), stored.get(CUTS));
  }

  /** Refuses, by name, a setting that differs from that of the checkpoint in {@code directory}. */
  void checkAgainst(Map<String, String> stored, Path directory) {
    values.forEach(
        (key, now) -> {
          String before = stored.getOrDefault(key, laterDefaults.getOrDefault(key, "unset"));
          require(
              now.equals(before),
              "the checkpoint was made with %s %s, not %s. Repeat that to resume, or remove %s to"
                  + " start again.",
              key,
              abridge(before, now),
              abridge(now, before),
              directory);
        });
  }

  /** The part of a long value, such as a list of paths, in which it first differs from another. */
  private static String abridge(String value, String other) {
    int from = Math.max(0, Strings.commonPrefix(value, other).length() - SHOWN_CHARACTERS / 2);
    return (from == 0 ? "" : "...")
        + Ascii.truncate(value.substring(from), SHOWN_CHARACTERS, "...");
  }
}
