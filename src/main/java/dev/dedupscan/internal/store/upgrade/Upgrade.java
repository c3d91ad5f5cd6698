package dev.dedupscan.internal.store.upgrade;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.dedupscan.internal.core.input.Omission;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;

/**
 * Turns the header of a file of format 1 or 2 into one of today's format. The runs and the journal
 * after a header are the same in all three formats, and are never rewritten.
 *
 * <p>Release 1.0.0 wrote format 1. Release 1.1.0 wrote format 2 if the file used one of {@link
 * #FEATURES}, and format 1 otherwise. So a version does not say which release wrote a file, and one
 * checkpoint can hold the work of both.
 */
public final class Upgrade {
  /** What a file of format 2 may require. Format 3 always has all of these. */
  private static final Set<String> FEATURES =
      Set.of(
          "cuts-at-holes",
          "cuts-by-content",
          "ceph-tail",
          "order-sample",
          "early-reads",
          "gaps",
          "containers",
          "--count-bases",
          "--skip-free-space",
          "--align-partitions",
          "--volumes depth");

  private static final int TAG_BITS = 21;

  /** Release 1.1.0 began every journal with this fact, which says that it lists hard links. */
  private static final long BEGUN_BY_1_1 = 4;

  /** Release 1.1.0 noted this fact when it went on with a scan whose errors had no gaps. */
  private static final long ERRORS_WITHOUT_GAPS = 8;

  private Upgrade() {}

  public static void savedScan(JsonObject header) {
    upgradeCommon(header);
    JsonObject scan = header.getAsJsonObject("scan");
    JsonObject input = scan.getAsJsonObject("input");
    EarlierNotes.addKinds(input);
    JsonArray targets = new JsonArray();
    for (JsonElement name : listAt(scan.getAsJsonObject("asked"), "targets")) {
      JsonObject target = new JsonObject();
      target.add("name", name);
      targets.add(target);
    }
    scan.getAsJsonObject("asked").add("targets", targets);
    scan.add("fallbacks", EarlierTargets.fallbacks());
    // The notes of a merged scan do not say which of its parts they are about.
    JsonArray parts = listAt(scan, "parts");
    if (parts.size() == 1) {
      parts.get(0).getAsJsonObject().add("settings", EarlierNotes.optionsShownBy(input));
    }
  }

  public static void checkpoint(JsonObject header) {
    upgradeCommon(header);
    EarlierNotes.addKinds(header.getAsJsonObject("read"));
    header.add("fallbacks", EarlierTargets.fallbacks());
    JsonObject settings = header.getAsJsonObject("settings");
    JsonElement depth = settings.remove("--volumes depth");
    if (depth != null) {
      settings.addProperty("--volumes", "depth=" + depth.getAsString());
    }
    // These were stored only if they were given, and the last two could not be.
    for (String flag :
        List.of(
            "--count-bases",
            "--skip-free-space",
            "--align-partitions",
            "--open-archives",
            "--catalog")) {
      if (!settings.has(flag)) {
        settings.addProperty(flag, "false");
      }
    }
  }

  private static void upgradeCommon(JsonObject header) {
    listAt(header, "requires")
        .asList()
        .removeIf(feature -> FEATURES.contains(feature.getAsString()));
    header.addProperty("tagBits", TAG_BITS);
  }

  /**
   * What the runs behind a checkpoint of format 1 or 2 did not record, which only its journal
   * shows.
   */
  public static Set<Omission> omissions(LongPredicate hasFact, boolean hasErrors, boolean hasGaps) {
    Set<Omission> omissions = EnumSet.noneOf(Omission.class);
    if (!hasFact.test(BEGUN_BY_1_1)) {
      omissions.addAll(List.of(Omission.HARD_LINKS, Omission.DELETED_DATA));
    }
    if (hasErrors && (!hasGaps || hasFact.test(ERRORS_WITHOUT_GAPS))) {
      omissions.add(Omission.ERROR_PLACES);
    }
    return omissions;
  }

  static JsonArray listAt(JsonObject object, String key) {
    return object.has(key) ? object.getAsJsonArray(key) : new JsonArray();
  }
}
