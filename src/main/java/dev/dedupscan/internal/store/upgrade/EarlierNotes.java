package dev.dedupscan.internal.store.upgrade;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import dev.dedupscan.internal.core.findings.NoteKind;
import java.util.Map;
import java.util.function.Predicate;

/** Reads from the notes of earlier releases what their files did not store. */
final class EarlierNotes {
  /** Release 1.0.0 stored no kinds, so its notes are known by a phrase. */
  private static final Map<String, NoteKind> PHRASES =
      Map.ofEntries(
          Map.entry("seem to have scanned the same data", NoteKind.SAME_DATA_MERGED),
          Map.entry("was not recognised as one in time", NoteKind.IMAGE_PART_COUNTED_TWICE),
          Map.entry("like a disk image but", NoteKind.IMAGE_NOT_DECODED),
          Map.entry("is not aligned to 4 KiB", NoteKind.MISALIGNED_PARTITION),
          Map.entry("never trimmed or zeroed", NoteKind.FREE_SPACE_UNKNOWN),
          Map.entry("refused direct I/O", NoteKind.SYSTEM_LIMITATION),
          Map.entry("JNA could not load", NoteKind.SYSTEM_LIMITATION),
          Map.entry("the smaller size is kept", NoteKind.CODEC_VERSIONS),
          Map.entry("is listed as one volume", NoteKind.MERGED_SETTINGS),
          Map.entry("The scans differ in sampling", NoteKind.MERGED_SETTINGS),
          Map.entry("Figures per volume are left out", NoteKind.FIGURE_LEFT_OUT));

  private EarlierNotes() {}

  static void addKinds(JsonObject input) {
    if (input.has("noteKinds")) {
      return;
    }
    JsonArray kinds = new JsonArray();
    for (JsonElement note : Upgrade.listAt(input, "notes")) {
      kinds.add(
          PHRASES.entrySet().stream()
              .filter(phrase -> note.getAsString().contains(phrase.getKey()))
              .map(Map.Entry::getValue)
              .findAny()
              .orElse(NoteKind.OTHER)
              .code);
    }
    input.add("noteKinds", kinds);
  }

  /**
   * A scan of disks has a note for each of two options that it was given. All other options are
   * unknown.
   */
  static JsonObject optionsShownBy(JsonObject input) {
    JsonArray kinds = Upgrade.listAt(input, "noteKinds");
    Predicate<NoteKind> noted = kind -> kinds.contains(new JsonPrimitive(kind.code));
    JsonObject options = new JsonObject();
    if (noted.test(NoteKind.FREE_SPACE_UNKNOWN) || !Upgrade.listAt(input, "disks").isEmpty()) {
      options.addProperty(
          "--skip-free-space", String.valueOf(noted.test(NoteKind.FREE_SPACE_SKIPPED)));
      options.addProperty(
          "--align-partitions", String.valueOf(noted.test(NoteKind.PARTITIONS_ALIGNED)));
    }
    return options;
  }
}
