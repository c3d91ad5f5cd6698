package dev.dedupscan.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.settings.ScanOptions;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.os.LinuxStorage;
import dev.dedupscan.internal.source.os.PortableStorage;

/** The two ways to the operating system, which must agree. */
public enum Backend {
  LINUX,
  PORTABLE;

  public FileAccess access(ScanOptions options, Findings findings) {
    assumeTrue(this == PORTABLE || LinuxStorage.suitsThisSystem());
    return new FileAccess(
        options, findings, this == LINUX ? new LinuxStorage() : new PortableStorage());
  }

  public FileAccess access() {
    return access(new ScanOptions(), new Findings());
  }
}
