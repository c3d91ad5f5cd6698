package dev.dedupscan.internal.figures.targets;

import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.report.Figure;
import dev.dedupscan.report.Footprint;
import dev.dedupscan.report.TargetResult;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a backup repository holds besides the data of its chunks.
 *
 * @param envelope bytes for each stored chunk: its headers and encryption
 * @param indexEntry bytes of the index for each stored chunk
 * @param reference bytes for each use of a chunk, in each snapshot
 * @param fileMetadata bytes for each file, link and directory, in each snapshot
 * @param metadataGroup the files whose metadata is stored again together when one of them changes;
 *     0 if all of it is every time
 * @param fixedSize bytes of an empty repository
 */
public record Repository(
    int envelope, int indexEntry, int reference, int fileMetadata, int metadataGroup, int fixedSize)
    implements Serializable {
  private static final String SMALL_SIZE = "a size from 0 to 1m";
  private static final ParameterKey ENVELOPE = new ParameterKey("envelope", SMALL_SIZE);
  private static final ParameterKey INDEX_ENTRY = new ParameterKey("index-entry", SMALL_SIZE);
  private static final ParameterKey REFERENCE = new ParameterKey("reference", SMALL_SIZE);
  private static final ParameterKey FILE_METADATA = new ParameterKey("file-metadata", SMALL_SIZE);
  private static final ParameterKey METADATA_GROUP =
      new ParameterKey("metadata-group", "a count from 1 to 1048576");
  private static final ParameterKey FIXED_SIZE =
      new ParameterKey("fixed-size", "a size from 0 to 1g");

  static final List<ParameterKey> KEYS =
      List.of(ENVELOPE, INDEX_ENTRY, REFERENCE, FILE_METADATA, METADATA_GROUP, FIXED_SIZE);

  private static final String ENVELOPE_BYTES = "envelopeBytes";
  private static final String INDEX_BYTES = "indexBytes";
  private static final String METADATA_BYTES = "metadataBytes";
  private static final String TOTAL_BYTES = "repositoryBytes";

  /** Null if the settings describe no repository. */
  static @Nullable Repository read(ParameterValues settings, boolean chunked) {
    if (!chunked && KEYS.stream().noneMatch(settings::has)) {
      return null;
    }
    return new Repository(
        sizeOrZero(settings, ENVELOPE, Sizes.MIB),
        sizeOrZero(settings, INDEX_ENTRY, Sizes.MIB),
        sizeOrZero(settings, REFERENCE, Sizes.MIB),
        sizeOrZero(settings, FILE_METADATA, Sizes.MIB),
        settings.has(METADATA_GROUP) ? settings.count(METADATA_GROUP, 1, Sizes.MIB) : 0,
        sizeOrZero(settings, FIXED_SIZE, 1024 * Sizes.MIB));
  }

  private static int sizeOrZero(ParameterValues settings, ParameterKey key, int most) {
    return settings.has(key) ? settings.size(key, 0, most) : 0;
  }

  List<TargetResult.Detail> details(
      long dataBytes, long chunks, long references, long indexBytes, ScanFacts scan) {
    long envelopes = chunks * envelope;
    long metadata =
        references * reference
            + (scan.files() + scan.links() + scan.inventory().directoryCount()) * fileMetadata;
    return List.of(
        StorageModel.detail(
            TOTAL_BYTES, "Repository", dataBytes + envelopes + indexBytes + metadata + fixedSize),
        StorageModel.detail("chunks", "Stored chunks", chunks),
        StorageModel.detail(ENVELOPE_BYTES, "Their headers and encryption", envelopes),
        StorageModel.detail(INDEX_BYTES, "Index", indexBytes),
        StorageModel.detail(METADATA_BYTES, "Metadata of files", metadata));
  }

  /**
   * What a snapshot adds besides its data, if such shares of its chunks are new, and are gone from
   * the one before.
   */
  public long overheadOfChange(TargetResult snapshot, double newShare, double goneShare) {
    // An edited chunk is both new and gone.
    double changed = Math.min(1, Math.max(newShare, goneShare));
    double rewritten = metadataGroup == 0 ? 1 : 1 - StrictMath.pow(1 - changed, metadataGroup);
    long perChunk =
        detail(snapshot, ENVELOPE_BYTES).value() + detail(snapshot, INDEX_BYTES).value();
    return Math.round(newShare * perChunk + rewritten * detail(snapshot, METADATA_BYTES).value());
  }

  private static Figure detail(TargetResult result, String key) {
    return result.details().stream()
        .filter(detail -> detail.key().equals(key))
        .findAny()
        .orElseThrow()
        .figure();
  }

  /** A repository's size has its metadata already. */
  static Footprint footprint(Figure allocated, Map<String, Figure> details) {
    return new Footprint(
        details.getOrDefault(TOTAL_BYTES, allocated),
        Figure.exact(0),
        Figure.exact(0),
        null,
        null,
        true,
        false);
  }
}
