package dev.dedupscan.internal.store.format;

import com.google.common.collect.Lists;
import dev.dedupscan.internal.core.findings.FoundDisk;
import dev.dedupscan.internal.core.findings.FoundFileSystem;
import dev.dedupscan.internal.core.util.Json;
import java.util.Map;

/** A disk and its file systems, in a saved scan or a checkpoint. */
final class DiskFields {
  private DiskFields() {}

  static Object write(FoundDisk disk) {
    return Json.object(
        "id",
        disk.id(),
        "path",
        disk.path(),
        "fileSystems",
        Lists.transform(disk.found(), DiskFields::writeFileSystem));
  }

  private static Object writeFileSystem(FoundFileSystem found) {
    Map<String, Object> json =
        Json.object("place", found.place(), "type", found.type(), "bytes", found.bytes());
    Json.add(json, "freeBytes", found.freeBytes(), "deletedDataBytes", found.deletedDataBytes());
    return Json.add(
        json,
        "approximate",
        found.approximate(),
        "countedWholeBecause",
        found.countedWholeBecause());
  }

  static FoundDisk read(JsonFields json) {
    return new FoundDisk(
        json.number("id"),
        json.text("path"),
        json.objects("fileSystems", DiskFields::readFileSystem));
  }

  private static FoundFileSystem readFileSystem(JsonFields json) {
    return new FoundFileSystem(
        json.text("place"),
        json.text("type"),
        json.count("bytes"),
        json.json().has("freeBytes") ? json.count("freeBytes") : null,
        json.json().has("deletedDataBytes") ? json.count("deletedDataBytes") : null,
        json.flag("approximate"),
        json.json().has("countedWholeBecause") ? json.text("countedWholeBecause") : null);
  }
}
