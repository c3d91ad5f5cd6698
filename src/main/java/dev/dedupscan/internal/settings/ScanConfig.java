package dev.dedupscan.internal.settings;

import dev.dedupscan.internal.analysis.Request;
import dev.dedupscan.internal.content.ReadOptions;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.model.ScanPlan;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.util.FileOpener;
import dev.dedupscan.internal.walk.WalkOptions;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The validated settings of a scan, grouped by the part that uses them.
 *
 * @param spillDirectories empty for the default
 * @param label null for the host's name
 */
public record ScanConfig(
    Request request,
    ScanPlan plan,
    Inputs inputs,
    Budget budget,
    List<Path> spillDirectories,
    Schedule schedule,
    @Nullable String label,
    FileOpener disk) {

  /** What is read, and how. */
  public record Inputs(
      WalkOptions walk, ReadOptions read, boolean decodeImages, boolean allowOutsideImages) {
    /** The first paths and path lists, as a report lists them. */
    public List<String> names() {
      List<Path> paths = new ArrayList<>(walk.paths());
      paths.addAll(walk.pathLists());
      List<String> names = new ArrayList<>();
      for (Path path : paths.subList(0, Math.min(Findings.LIST_LIMIT, paths.size()))) {
        names.add(PathNames.name(path));
      }
      return names;
    }
  }

  /** When a scan saves its state, and when it stops. */
  public record Schedule(
      @Nullable Path checkpoint, Duration interval, @Nullable Duration timeLimit) {
    public static final Schedule UNBROKEN = new Schedule(null, Duration.ofSeconds(60), null);
  }

  /** By option, all that decides the figures, which a resumed scan must therefore repeat. */
  public Map<String, String> decidingSettings() {
    WalkOptions walk = inputs.walk();
    Map<String, String> settings = new LinkedHashMap<>();
    List<String> codecs = new ArrayList<>();
    request.asked().codecs().forEach(codec -> codecs.add(codec.canonical()));
    List<String> cuts = new ArrayList<>();
    plan.cuts().forEach(cut -> cuts.add(cut.blockSize() + " " + cut.tail() + " " + cut.codecs()));
    settings.put("--block-size", request.asked().blockSizes().toString());
    settings.put("--codec", codecs.toString());
    settings.put("--target needing", cuts.toString());
    settings.put("--hash", plan.digest().label());
    settings.put("--index-sample", Long.toString(plan.sampling().index()));
    settings.put("--compress-sample", Long.toString(plan.sampling().compress()));
    settings.put("--volumes", walk.volumes().name().toLowerCase(Locale.ROOT));
    settings.put("paths", absolute(walk.paths()));
    settings.put("volumes named after", plan.volumes() ? sorted(walk.paths(), path -> path) : "[]");
    settings.put("--files-from", absolute(walk.pathLists()));
    settings.put("--exclude", new TreeSet<>(walk.excludes()).toString());
    settings.put("--one-file-system", Boolean.toString(walk.oneFileSystem()));
    settings.put("--min-size", Long.toString(walk.minSize()));
    settings.put("--skip-nothing", Boolean.toString(walk.skipNothing()));
    settings.put("--read-holes", Boolean.toString(inputs.read().readHoles()));
    settings.put("--images", inputs.decodeImages() ? "auto" : "raw");
    settings.put("--allow-outside-images", Boolean.toString(inputs.allowOutsideImages()));
    return settings;
  }

  private static String absolute(List<Path> paths) {
    return sorted(paths, path -> path.toAbsolutePath().normalize());
  }

  /** The order of paths decides no figure, and a shell's glob orders them by its locale. */
  private static String sorted(List<Path> paths, UnaryOperator<Path> form) {
    Set<String> names = new TreeSet<>();
    paths.forEach(path -> names.add(PathNames.name(form.apply(path))));
    return names.toString();
  }
}
