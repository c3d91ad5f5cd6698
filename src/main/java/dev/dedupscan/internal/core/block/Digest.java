package dev.dedupscan.internal.core.block;

import dev.dedupscan.internal.core.util.InvalidSettingException;
import java.util.Locale;

/** The hash behind fingerprints. A fingerprint is its first 96 bits, as they are written in hex. */
public enum Digest {
  SHA1,
  SHA256,
  XXH3;

  /** Reads a name in any letter case, with or without its hyphen. */
  public static Digest parse(String typed) {
    String name = typed.strip().replace("-", "");
    for (Digest digest : values()) {
      if (digest.name().equalsIgnoreCase(name)) {
        return digest;
      }
    }
    throw new InvalidSettingException("unknown hash '%s'; choose sha1, sha256 or xxh3", typed);
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Names the code that computes it in this process. */
  public String implementation() {
    return switch (this) {
      case SHA1 -> Sha1Kernel.implementation();
      case SHA256 -> Fingerprinter.Jdk.NAME;
      case XXH3 -> Xxh3.implementation();
    };
  }

  public Fingerprinter newFingerprinter() {
    return switch (this) {
      case SHA1 -> Sha1Kernel.orJdk();
      case SHA256 -> new Fingerprinter.Jdk("SHA-256");
      case XXH3 -> Xxh3.fastest();
    };
  }

  /** The label, which saved scans and checkpoints store as the value of {@code --hash}. */
  @Override
  public String toString() {
    return label();
  }
}
