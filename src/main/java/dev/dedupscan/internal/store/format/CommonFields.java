package dev.dedupscan.internal.store.format;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.dedupscan.internal.core.util.Json.object;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.block.Tail;
import dev.dedupscan.internal.core.findings.CodecTime;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.FoundBase;
import dev.dedupscan.internal.core.findings.FoundDisk;
import dev.dedupscan.internal.core.findings.Inventory;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.findings.Notes;
import dev.dedupscan.internal.core.util.Json;
import dev.dedupscan.report.ImageBase;
import dev.dedupscan.report.InputSummary;
import dev.dedupscan.report.Origin;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The objects that saved scans and checkpoints both hold. */
public final class CommonFields {
  /** Release 1.0.0 stored no kinds, so its notes are known by a phrase. */
  private static final Map<String, NoteKind> FIRST_RELEASE_NOTES =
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

  private CommonFields() {}

  public static String tailName(Tail tail) {
    return switch (tail) {
      case KEEP -> "KEEP";
      case PAD -> "PAD";
      case ZFS -> "ZFS";
      case BTRFS -> "BTRFS";
      case CEPH -> "CEPH";
      case LEAST -> "LEAST";
    };
  }

  static Object writeOrigin(Origin origin) {
    Map<String, Object> json =
        object(
            "id",
            origin.id(),
            "label",
            origin.label(),
            "inputs",
            origin.inputs(),
            "bytes",
            origin.bytes(),
            "startedMillis",
            origin.startedMillis(),
            "elapsedMillis",
            origin.elapsedMillis(),
            "threads",
            origin.threads(),
            "memoryBytes",
            origin.memoryBytes(),
            "spilledBytes",
            origin.spilledBytes(),
            "codecVersions",
            origin.codecVersions());
    return Json.add(json, "hashImplementation", Strings.emptyToNull(origin.hashImplementation()));
  }

  static Origin readOrigin(JsonFields json) {
    return new Origin(
        json.text("id"),
        json.text("label"),
        json.texts("inputs"),
        json.count("bytes"),
        json.number("startedMillis"),
        json.count("elapsedMillis"),
        (int) json.below("threads", Integer.MAX_VALUE),
        json.count("memoryBytes"),
        json.count("spilledBytes"),
        json.map("codecVersions", JsonFields::text),
        json.json().has("hashImplementation") ? json.text("hashImplementation") : "");
  }

  static Object writeFindings(Findings findings) {
    InputSummary input = findings.summary();
    Map<String, Object> json = object("files", input.files(), "bytes", input.bytes());
    json.put("unreadableBytes", input.unreadableBytes());
    json.put("errorCount", input.errorCount());
    json.put("errors", Lists.transform(input.errors(), CommonFields::writeProblem));
    json.put("changedCount", input.changedCount());
    json.put("changed", Lists.transform(input.changed(), CommonFields::writeProblem));
    json.put("skipped", input.skipped());
    json.put("images", input.images());
    json.put("sharedBaseBytes", input.sharedBaseBytes());
    json.put("notes", input.notes());
    List<String> kinds = new ArrayList<>();
    Map<String, Object> unlisted = object();
    for (Notes.Group group : findings.notes()) {
      kinds.addAll(Collections.nCopies(group.sentences().size(), group.code()));
      long more = group.count() - group.sentences().size();
      Json.add(unlisted, group.code(), more == 0 ? null : more);
    }
    json.put("noteKinds", kinds);
    Json.add(json, "unlistedNotes", unlisted.isEmpty() ? null : unlisted);
    Json.add(json, "reflinkBytes", input.reflinkBytes() == 0 ? null : input.reflinkBytes());
    Inventory inventory = findings.inventory();
    List<Object> files = Lists.transform(inventory.files(), CommonFields::writeSizeClass);
    List<Object> listings = Lists.transform(inventory.listings(), CommonFields::writeSizeClass);
    Json.add(
        json,
        "fileSizes",
        files.isEmpty() ? null : files,
        "listingSizes",
        listings.isEmpty() ? null : listings);
    List<Object> times = Lists.transform(findings.codecTimes(), CommonFields::writeCodecTime);
    Json.add(json, "codecTimes", times.isEmpty() ? null : times);
    List<FoundDisk> disks = findings.disks();
    Json.add(json, "disks", disks.isEmpty() ? null : Lists.transform(disks, DiskFields::write));
    return Json.add(
        json,
        "bases",
        input.bases().isEmpty() ? null : Lists.transform(input.bases(), CommonFields::writeBase));
  }

  static Findings readFindings(JsonFields json) {
    InputSummary input =
        new InputSummary(
            json.count("files"),
            json.count("bytes"),
            json.count("unreadableBytes"),
            json.count("errorCount"),
            json.objects("errors", CommonFields::readProblem),
            json.count("changedCount"),
            json.objects("changed", CommonFields::readProblem),
            json.map("skipped", JsonFields::count),
            json.count("images"),
            json.count("sharedBaseBytes"),
            json.texts("notes"),
            json.count("reflinkBytes"),
            json.objects("bases", CommonFields::readBase),
            List.of());
    checkArgument(input.errorCount() >= input.errors().size());
    checkArgument(input.changedCount() >= input.changed().size());
    Notes notes = new Notes();
    Iterator<String> kinds = json.texts("noteKinds").iterator();
    for (String text : input.notes()) {
      notes.add(kinds.hasNext() ? NoteKind.ofCode(kinds.next()) : kindInFirstRelease(text), text);
    }
    json.map("unlistedNotes", JsonFields::count)
        .forEach((code, count) -> notes.addUnlisted(NoteKind.ofCode(code), count));
    Findings findings = Findings.of(input, notes);
    json.objects("codecTimes", CommonFields::readCodecTime).forEach(findings::add);
    findings.add(
        new Inventory(
            json.objects("fileSizes", CommonFields::readSizeClass),
            json.objects("listingSizes", CommonFields::readSizeClass)));
    for (FoundDisk disk : json.objects("disks", DiskFields::read)) {
      findings.disk(disk);
    }
    return findings;
  }

  private static Inventory.SizeClass readSizeClass(JsonFields json) {
    return new Inventory.SizeClass(
        (int) json.below("bits", Long.SIZE), json.count("count"), json.count("bytes"));
  }

  private static Object writeCodecTime(CodecTime time) {
    return object(
        "blockSize",
        time.blockSize(),
        "codec",
        time.codec(),
        "bytes",
        time.bytes(),
        "nanos",
        time.nanos());
  }

  private static CodecTime readCodecTime(JsonFields json) {
    return new CodecTime(
        (int) json.below("blockSize", Integer.MAX_VALUE),
        json.text("codec"),
        json.count("bytes"),
        json.count("nanos"));
  }

  private static Object writeSizeClass(Inventory.SizeClass size) {
    return object("bits", size.bits(), "count", size.count(), "bytes", size.bytes());
  }

  private static NoteKind kindInFirstRelease(String note) {
    for (Map.Entry<String, NoteKind> phrase : FIRST_RELEASE_NOTES.entrySet()) {
      if (note.contains(phrase.getKey())) {
        return phrase.getValue();
      }
    }
    return NoteKind.OTHER;
  }

  private static Object writeBase(ImageBase base) {
    Map<String, Object> json =
        object("path", base.path(), "volume", base.volume(), "bytes", base.bytes());
    return Json.add(json, "cloneCount", base.cloneCount(), "clones", base.clones());
  }

  private static ImageBase readBase(JsonFields json) {
    return new FoundBase(
        json.text("path"),
        json.text("volume"),
        json.count("bytes"),
        json.count("cloneCount"),
        json.texts("clones"));
  }

  private static Object writeProblem(InputSummary.Problem problem) {
    return object("path", problem.path(), "message", problem.message());
  }

  private static InputSummary.Problem readProblem(JsonFields json) {
    return new InputSummary.Problem(json.text("path"), json.text("message"));
  }
}
