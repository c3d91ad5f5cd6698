package dev.dedupscan.internal.store.format;

import static dev.dedupscan.internal.core.util.Json.object;

import com.google.common.io.ByteSource;
import dev.dedupscan.internal.core.catalog.Catalog;
import dev.dedupscan.internal.core.util.Json;
import java.util.Map;

/** What the header of a saved scan says of a catalogue. */
final class CatalogFields {
  private static final long BYTES_LIMIT = 1L << 47;

  private CatalogFields() {}

  static Object write(Catalog catalog) {
    Catalog.Basis basis = catalog.basis();
    Map<String, Object> json =
        object(
            "rows",
            catalog.rows(),
            "bytes",
            catalog.bytes(),
            "checksum",
            Integer.toUnsignedLong(catalog.checksum()));
    return Json.add(
        json,
        "digestCut",
        basis.digestCut(),
        "options",
        basis.options(),
        "shareFacts",
        basis.shareFacts());
  }

  /** Its rows lie at this offset of a file, which messages call {@code name}. */
  static Catalog read(JsonFields json, String name, ByteSource file, long offset) {
    long bytes = json.below("bytes", BYTES_LIMIT);
    return new Catalog(
        name,
        file.slice(offset, bytes),
        (int) json.below("rows", Catalog.LIMIT + 1L),
        bytes,
        (int) json.number("checksum"),
        new Catalog.Basis(
            json.text("digestCut"),
            json.map("options", JsonFields::texts),
            json.list("shareFacts", JsonFields::number)));
  }
}
