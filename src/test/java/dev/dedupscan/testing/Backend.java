package dev.dedupscan.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.source.content.FileSystemAccess;
import dev.dedupscan.internal.source.os.LinuxFiles;
import dev.dedupscan.internal.source.os.PortableFiles;

/** The two ways to the operating system, which must agree. */
public enum Backend {
  LINUX,
  PORTABLE;

  public static final FileSystemAccess.Options PLAIN =
      new FileSystemAccess.Options(false, 0, false);

  public FileSystemAccess access(FileSystemAccess.Options options, Findings findings) {
    assumeTrue(this == PORTABLE || LinuxFiles.suitsThisSystem());
    return new FileSystemAccess(
        options, findings, this == LINUX ? new LinuxFiles() : new PortableFiles());
  }

  public FileSystemAccess access() {
    return access(PLAIN, new Findings());
  }
}
