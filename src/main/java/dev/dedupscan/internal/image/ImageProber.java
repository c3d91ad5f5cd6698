package dev.dedupscan.internal.image;

import static dev.dedupscan.internal.image.ImageFlags.PROBE_FAILED;
import static dev.dedupscan.internal.image.ImageFlags.REFERRED_TO;

import dev.dedupscan.internal.content.FileAccess;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.util.SplitMix;
import dev.dedupscan.internal.walk.FoundFile;
import dev.dedupscan.internal.walk.WalkContext.EarlierRuns;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Learns from a file's headers whether it is an image, and which files it needs. Thread-safe. */
final class ImageProber {
  /** The most layers and extents whose headers are cached. Those of later images are read twice. */
  private static final int CACHED_PARTS = 20_000;

  // A journal fact is a hash of one of these numbers and a file, so they must not change.
  private static final long IS_RAW = 1;
  private static final long IS_PART = 2;

  private final FileAccess access;
  private final ImageFlags flags;
  private final ImageReferences references;
  private final EarlierRuns earlier;
  private final Map<String, BackingChain> chains = new ConcurrentHashMap<>();
  private final AtomicLong cachedParts = new AtomicLong();
  private volatile boolean foundParts;

  ImageProber(
      FileAccess access, ImageFlags flags, ImageReferences references, EarlierRuns earlier) {
    this.access = access;
    this.flags = flags;
    this.earlier = earlier;
    this.references = references;
  }

  /** Sets the flags of the file and its parts. Returns the file if it is safe to read early. */
  @Nullable FoundFile probe(FoundFile found) throws IOException {
    ImageFile file = new ImageFile(found);
    if (flags.has(file, REFERRED_TO)) {
      return null;
    }
    long isRaw =
        SplitMix.of(
            SplitMix.of(SplitMix.of(IS_RAW, found.pathHash()), found.info().size()),
            found.info().modifiedNanos());
    BackingChain chain = null;
    if (found.info().type() == FileInfo.Type.FILE && !earlier.knows(isRaw)) {
      try {
        chain = chainOf(found);
      } catch (IOException e) {
        // Whether this is an error depends on whether the file is part of another disk.
        flags.mark(file, PROBE_FAILED);
        return null;
      }
      if (chain == null) {
        earlier.learn(isRaw);
      } else {
        markParts(chain);
      }
    }
    if (chain == null) {
      flags.mark(file, ImageFlags.RAW);
    }
    // An extent changes while its guest runs, so an early read of it could not be subtracted.
    boolean extent =
        chain == null ? ImageCandidates.hasVmdkName(found.name()) : chain.isLoneExtent();
    if (extent || found.alias() || earlier.knows(isPart(file))) {
      return null;
    }
    // A later run could meet a hard-linked image by another name, and miss that it had been read.
    return chain == null ? found : found.info().links() == 1 ? found.asImage(chain.size()) : null;
  }

  private void markParts(BackingChain chain) throws IOException {

    for (ImageFile part : chain.parts()) {
      foundParts = true;
      if ((flags.mark(part, REFERRED_TO) & REFERRED_TO) == 0) {
        earlier.learn(isPart(part));
      }
    }
  }

  private static long isPart(ImageFile file) {
    FileInfo.Identity key = file.key();
    return SplitMix.of(SplitMix.of(IS_PART, key.device()), key.inode());
  }

  boolean foundParts() {
    return foundParts;
  }

  /** The image's chain, or null if the file is no image. */
  @Nullable BackingChain chainOf(FoundFile found) throws IOException {
    BackingChain cached = chains.get(found.name());
    if (cached != null || found.info().type() != FileInfo.Type.FILE) {
      return cached;
    }
    try (OpenFiles files = new OpenFiles(access)) {
      ImageFile file = new ImageFile(found);
      return readChain(found.name(), file, ImageFormat.of(file, files), files);
    }
  }

  private @Nullable BackingChain readChain(
      String name, ImageFile file, ImageFormat format, OpenFiles files) throws IOException {
    if (format == ImageFormat.RAW) {
      return null;
    }
    BackingChain chain = BackingChain.read(file, format, files, references);
    if (cachedParts.addAndGet(1 + chain.parts().size()) <= CACHED_PARTS) {
      chains.put(name, chain);
    }
    return chain;
  }
}
