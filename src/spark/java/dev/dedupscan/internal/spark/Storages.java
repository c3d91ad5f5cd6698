package dev.dedupscan.internal.spark;

import dev.dedupscan.internal.core.findings.Findings;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.jspecify.annotations.Nullable;

/** Picks the storage for a URI. */
final class Storages {
  private final Configuration hadoop;
  private final Findings findings;
  private @Nullable Storage local;

  Storages(Configuration hadoop, Findings findings) {
    this.hadoop = hadoop;
    this.findings = findings;
  }

  static boolean isLocal(URI uri) {
    return "file".equals(uri.getScheme());
  }

  Storage of(URI uri) throws IOException {
    if (!isLocal(uri)) {
      return new HadoopStorage(FileSystem.get(uri, hadoop));
    }
    if (local == null) {
      local = new LocalStorage(findings);
    }
    return local;
  }
}
