package dev.dedupscan.internal.store.format;

import static com.google.common.base.Preconditions.checkArgument;
import static dev.dedupscan.internal.core.util.Json.object;

import com.google.common.collect.Lists;
import com.google.common.io.ByteSource;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.SortedRun;
import dev.dedupscan.internal.core.input.Omission;
import dev.dedupscan.internal.core.model.Fallback;
import dev.dedupscan.internal.core.model.FigureSettings;
import dev.dedupscan.internal.core.util.Json;
import dev.dedupscan.internal.store.upgrade.Upgrade;
import dev.dedupscan.report.Origin;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * The header of a checkpoint, which lists what counts in its other files.
 *
 * @param settings the values that a resumed scan must repeat
 * @param omissions null in a file of an earlier format, for which {@link #omissionsGiven} works
 *     them out
 * @param read the findings of the readers; those of the walk are made anew by each run
 * @param catalog null in a scan without one
 * @param nextFile the number of the next run file
 */
public record Manifest(
    FigureSettings settings,
    List<Fallback> fallbacks,
    @Nullable Set<Omission> omissions,
    Origin origin,
    Findings read,
    List<String> volumes,
    JournalMark journal,
    @Nullable LogMark catalog,
    long nextFile,
    List<Tier> files) {
  private static final long RECORD_LIMIT = 1L << 56;

  /** How many of the journal's records count, and their checksum. */
  public record JournalMark(long records, long checksum) {}

  /**
   * The number of the file that holds the catalogue, how many of its bytes count, and their
   * checksum.
   */
  public record LogMark(long file, long bytes, long checksum) {}

  /** One run file, by its number, and the runs in it that count. */
  public record Tier(int stream, int shard, int tier, long file, List<SortedRun> runs) {}

  /**
   * What the earlier runs did not record, given the facts in their journal and whether it has gaps.
   */
  public Set<Omission> omissionsGiven(LongPredicate hasFact, boolean hasGaps) {
    return omissions != null
        ? omissions
        : Upgrade.omissions(hasFact, read.summary().errorCount() > 0, hasGaps);
  }

  public Envelope.Sealed encode() throws IOException {
    Map<String, Object> json = object("settings", settings.values(), "omissions", omissions);
    json.put("fallbacks", Lists.transform(fallbacks, CommonFields::writeFallback));
    json.put("origin", CommonFields.writeOrigin(origin));
    json.put("read", CommonFields.writeFindings(read));
    json.put("volumes", volumes);
    json.put("journal", object("records", journal.records, "checksum", journal.checksum));
    Json.add(
        json,
        "catalog",
        catalog == null
            ? null
            : object("file", catalog.file, "bytes", catalog.bytes, "checksum", catalog.checksum));
    json.put("nextFile", nextFile);
    json.put("files", Lists.transform(files, Manifest::writeTier));
    return Envelope.CHECKPOINT.wrap(json);
  }

  public static Manifest read(String name, ByteSource file) throws IOException {
    return Envelope.CHECKPOINT.open(name, file, opened -> read(opened.json(), opened.upgraded()));
  }

  private static Manifest read(JsonFields json, boolean upgraded) {
    JsonFields journal = json.fields("journal");
    JsonFields catalog = json.fields("catalog");
    long nextFile = json.count("nextFile");
    return new Manifest(
        new FigureSettings(json.map("settings", JsonFields::text)),
        json.objects("fallbacks", CommonFields::readFallback),
        upgraded ? null : Set.copyOf(Lists.transform(json.texts("omissions"), Omission::valueOf)),
        CommonFields.readOrigin(json.fields("origin")),
        CommonFields.readFindings(json.fields("read")),
        json.volumes(),
        new JournalMark(journal.below("records", RECORD_LIMIT), journal.number("checksum")),
        json.json().has("catalog")
            ? new LogMark(
                catalog.below("file", nextFile), catalog.count("bytes"), catalog.count("checksum"))
            : null,
        nextFile,
        json.objects("files", tier -> readTier(tier, nextFile)));
  }

  private static Object writeTier(Tier tier) {
    Map<String, Object> json =
        object("stream", tier.stream, "shard", tier.shard, "tier", tier.tier, "file", tier.file);
    json.put("runs", Lists.transform(tier.runs, Manifest::writeRun));
    return json;
  }

  private static Object writeRun(SortedRun run) {
    Map<String, Object> json = object("offset", run.offset(), "bytes", run.bytes());
    return Json.add(json, "entries", run.entries(), "checksum", run.checksum());
  }

  private static Tier readTier(JsonFields json, long nextFile) {
    List<SortedRun> runs = json.objects("runs", ScanHeader::readRun);
    checkArgument(
        runs.equals(SortedRun.endToEnd(0, runs)) && runs.stream().allMatch(run -> run.bytes() > 0));
    return new Tier(
        (int) json.below("stream", Integer.MAX_VALUE),
        (int) json.below("shard", EntryShape.SHARDS),
        (int) json.below("tier", Long.SIZE),
        json.below("file", nextFile),
        runs);
  }
}
