package dev.dedupscan.internal.source.image;

import static dev.dedupscan.internal.source.image.ImageFlags.PROBE_FAILED;
import static dev.dedupscan.internal.source.image.ImageFlags.REFERRED_TO;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.FileAccess;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.WalkContext;
import dev.dedupscan.internal.source.walk.WalkContext.EarlierRuns;
import java.io.IOException;
import java.util.List;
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
  private static final long IS_DECODED = 14;

  private final FileAccess access;
  private final ImageFlags flags;
  private final ImageReferences references;
  private final EarlierRuns earlier;
  private final Findings findings;
  private final Map<String, ImageContents> cache = new ConcurrentHashMap<>();
  private final AtomicLong cachedParts = new AtomicLong();
  private volatile boolean foundParts;

  ImageProber(
      FileAccess access, ImageFlags flags, ImageReferences references, WalkContext context) {
    this.access = access;
    this.flags = flags;
    earlier = context.earlier();
    findings = context.findings();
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
    ImageContents image = null;
    if (!earlier.knows(isRaw)) {
      long isDecoded = SplitMix.of(IS_DECODED, found.pathHash());
      try {
        image = contentsOf(found);
      } catch (IOException e) {
        // One bad sector must not cost a whole device. If it holds an image after all, reading says
        // so.
        if (!file.isDevice() || e instanceof ImageException || earlier.knows(isDecoded)) {
          // Whether this is an error depends on whether the file is part of another disk.
          flags.mark(file, PROBE_FAILED);
          return null;
        }
      }
      if (image != null && (file.isDevice() || image.isAppliance())) {
        image = unlessBegunAsItIs(found, image, isDecoded);
      }
      if (image == null) {
        earlier.learn(isRaw);
      } else {
        markParts(image);
      }
    }
    if (image == null) {
      flags.mark(file, ImageFlags.RAW);
    }
    // An extent changes while its guest runs, so an early read of it could not be subtracted.
    boolean extent =
        image == null ? ImageCandidates.hasVmdkName(found.name()) : image.isLoneExtent();
    if (extent || found.alias() || earlier.knows(isPart(file))) {
      return null;
    }
    // A later run could meet a hard-linked image by another name, and miss that it had been read.
    return image == null ? found : found.info().links() == 1 ? found.asImage(image.size()) : null;
  }

  /** Release 1.0.0 decoded neither devices nor OVAs, and a scan must go on as it began. */
  private @Nullable ImageContents unlessBegunAsItIs(
      FoundFile found, ImageContents image, long isDecoded) throws IOException {
    if (earlier.hasBegun(found.pathHash()) && !earlier.knows(isDecoded)) {
      findings.note(
          NoteKind.IMAGE_NOT_DECODED,
          "%s holds a disk image, but an earlier run began to count its own bytes. A new scan decodes it.",
          found.name());
      flags.mark(new ImageFile(found), ImageFlags.BEGUN_AS_IT_IS);
      return null;
    }
    earlier.learn(isDecoded);
    earlier.decodesContainers();
    return image;
  }

  private void markParts(ImageContents image) throws IOException {
    for (ImageFile part : image.parts()) {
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

  /** What the image holds, or null if the file is no image. */
  @Nullable ImageContents contentsOf(FoundFile found) throws IOException {
    ImageContents cached = cache.get(found.name());
    if (cached != null) {
      return cached;
    }
    ImageFile file = new ImageFile(found);
    try (OpenFiles files = new OpenFiles(access)) {
      ImageFormat format = ImageFormat.of(file, files);
      if (format == ImageFormat.RAW) {
        return null;
      }
      ImageContents image =
          new ImageContents(
              format == ImageFormat.OVA
                  ? Appliance.read(file, access, files)
                  : List.of(ChainReader.read(file, format, files, references)));
      if (image.isAppliance()) {
        flags.mark(file, ImageFlags.APPLIANCE);
      }
      if (!image.isPerishable() && cachedParts.addAndGet(image.weight()) <= CACHED_PARTS) {
        cache.put(found.name(), image);
      }
      return image;
    }
  }
}
