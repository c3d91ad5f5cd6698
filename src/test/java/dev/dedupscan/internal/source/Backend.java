package dev.dedupscan.internal.source;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

/** The two ways to the operating system, which must agree. */
enum Backend {
  LINUX,
  PORTABLE;

  static final ReadOptions PLAIN = new ReadOptions(false, 0, false);

  FileSystemAccess access(ReadOptions options, Findings findings) {
    assumeTrue(this == PORTABLE || LinuxFiles.suitsThisSystem());
    return new FileSystemAccess(
        options, findings, this == LINUX ? new LinuxFiles() : new PortableFiles());
  }

  FileSystemAccess access() {
    return access(PLAIN, new Findings(ignored -> {}));
  }
}
