package dev.dedupscan.internal.image;

import dev.dedupscan.internal.content.FileAccess;
import dev.dedupscan.internal.content.Input;
import dev.dedupscan.internal.content.InputSink;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.scratch.KeyTable;
import dev.dedupscan.internal.scratch.ScratchSpace;
import dev.dedupscan.internal.util.Failures;
import java.io.Closeable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replaces each disk image of a walk by its guest's view, and drops the files that are read through
 * another.
 *
 * <p>Any file may turn out to be the base of one met later, so {@link ImageCandidates} wait for
 * {@link #finish}, which goes over them three times: to learn which are referred to, to pass on
 * those that are not, and to pass on the rest unless a disk from the second round uses them. The
 * last round matters where a raw base only looks like an image with a base of its own. Between
 * rounds a file is a few flags in a table of fixed memory.
 */
public final class ImageResolver implements InputSink, Closeable {
  private static final long HELD = 1;
  private static final long IMAGE = 1 << 1;
  private static final long REFERRED_TO = 1 << 2;
  private static final long USED = 1 << 3;
  private static final long PASSED_ON = 1 << 4;
  private static final long FAILED = 1 << 5;

  /** Above the flags is a hash of the files that an image was decoded from. */
  private static final int FLAG_BITS = 8;

  private static final int SLIPPED_BITS = 22;

  private final FileAccess access;
  private final Findings findings;
  private final InputSink next;
  private final ImageReferences references;
  private final HeldFiles held;
  private final KeyTable flags;
  private final SharedBases sharedBases;

  /** A bit for each file that was not held back, by hash: a clear bit rules a file out. */
  private final BitSet slippedBy = new BitSet();

  /**
   * Makes a resolver for one walk.
   *
   * @param allowOutside whether images may refer to files outside their folder and the scanned
   *     paths
   */
  public ImageResolver(
      FileAccess access,
      Findings findings,
      List<Path> scannedPaths,
      boolean allowOutside,
      ScratchSpace scratch,
      InputSink next) {
    this.access = access;
    this.findings = findings;
    this.next = next;
    references =
        new ImageReferences(
            access, scannedPaths, part -> (flagsOf(part) & HELD) != 0, allowOutside);
    held = new HeldFiles(access, scratch);
    flags = new KeyTable(scratch);
    sharedBases = new SharedBases(access, findings);
  }

  @Override
  public void accept(Path path, Input input) throws IOException {
    FileInfo info = input.info();
    if (input.isStream()) {
      next.accept(path, input);
    } else if (info.type() == FileInfo.Type.BLOCK_DEVICE
        || ImageCandidates.couldBePart(path, info.size())) {
      mark(new ImageFile(path, info), HELD);
      held.add(path, input);
    } else {
      passOnUnopened(path, input);
    }
  }

  private void passOnUnopened(Path path, Input input) throws IOException {
    FileInfo info = input.info();
    slippedBy.set(bitOf(info));
    if (info.size() < Layer.SECTOR) {
      next.accept(path, input);
    } else {
      Input.Opener watching =
          () -> new SignatureCheck(input.name(), input.opener().open(), findings);
      next.accept(
          path,
          new Input(input.name(), input.place(), info, input.volume(), input.repeat(), watching));
    }
  }

  /** Passes on all that was held back. Call it once, after the walk. */
  public void finish() throws IOException {
    held.replay(this::survey);
    held.replay(this::passOnUnlessReferredTo);
    held.replay(this::passOnIfLeftOver);
    sharedBases.report();
  }

  private void survey(Path path, Input input) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new InterruptedIOException("the search for disk images was interrupted");
    }
    ImageFile file = new ImageFile(path, input.info());
    if ((flagsOf(file) & REFERRED_TO) != 0 || input.info().type() != FileInfo.Type.FILE) {
      return;
    }
    ImageFormat format = ImageFormat.RAW;
    List<ImageFile> parts = List.of();
    try (OpenFiles files = new OpenFiles(access)) {
      format = ImageFormat.of(file, files);
      if (format != ImageFormat.RAW) {
        parts = BackingChain.read(file, format, files, references).parts();
      } else if (ImageCandidates.hasContainerName(path)
          && ImageCandidates.hasSizeOfPart(input.info().size())) {
        findings.note(
            input.name()
                + " is named like a disk image but has no signature of one, so its own bytes are counted.");
      }
    } catch (IOException metAgainLater) {
      // Whether this is an error depends on whether the file is part of another disk.
    }
    if (format != ImageFormat.RAW) {
      mark(file, IMAGE);
    }
    for (ImageFile part : parts) {
      mark(part, REFERRED_TO);
    }
  }

  private void passOnUnlessReferredTo(Path path, Input input) throws IOException {
    long known = flagsOf(new ImageFile(path, input.info()));
    if ((known & REFERRED_TO) != 0) {
      return;
    }
    if ((known & IMAGE) != 0) {
      decode(path, input);
    } else {
      next.accept(path, input);
    }
  }

  private void passOnIfLeftOver(Path path, Input input) throws IOException {
    ImageFile file = new ImageFile(path, input.info());
    long known = flagsOf(file);
    if ((known & REFERRED_TO) == 0) {
      return;
    }
    if ((known & USED) == 0) {
      mark(file, PASSED_ON);
      decode(path, input);
    } else if (!input.repeat()) {
      findings.skip(Findings.Skip.IMAGE_PART);
    }
  }

  private void decode(Path path, Input input) throws IOException {
    ImageFile top = new ImageFile(path, input.info());
    BackingChain chain;
    try {
      chain = readChain(top);
    } catch (IOException e) {
      if ((mark(top, FAILED) & FAILED) == 0) {
        findings.error(input.name(), Failures.reason(e), input.repeat() ? 0 : input.info().size());
      }
      return;
    }
    if (chain == null) {
      next.accept(path, input);
      return;
    }
    long partsHash = 1;
    long allocated = input.info().allocated();
    for (ImageFile part : chain.parts()) {
      partsHash = 31 * partsHash + part.key().hashCode();
      allocated += part.info().allocated();
    }
    if (!input.repeat()) {
      mark(top, partsHash << FLAG_BITS);
      account(input.name(), chain);
    } else if (!matchesFirstLink(input.name(), top, partsHash)) {
      return;
    }
    FileInfo file = input.info();
    FileInfo guest =
        new FileInfo(
            file.type(),
            chain.size(),
            Math.min(allocated, chain.size()),
            file.modifiedNanos(),
            file.links(),
            file.identity());
    next.accept(
        path,
        new Input(
            input.name(),
            input.place(),
            guest,
            input.volume(),
            input.repeat(),
            new ImageOpener(chain.layers(), access)));
  }

  private @Nullable BackingChain readChain(ImageFile top) throws IOException {
    if (top.info().type() != FileInfo.Type.FILE) {
      return null;
    }
    try (OpenFiles files = new OpenFiles(access)) {
      ImageFormat format = ImageFormat.of(top, files);
      return format == ImageFormat.RAW ? null : BackingChain.read(top, format, files, references);
    }
  }

  /** Relative names can lead hard links of one image to different bases, and so different disks. */
  private boolean matchesFirstLink(String name, ImageFile top, long partsHash) throws IOException {
    if ((flagsOf(top) ^ (partsHash << FLAG_BITS)) >>> FLAG_BITS == 0) {
      return true;
    }
    findings.error(
        name,
        "it is a hard link to a disk image whose other name does not lead to the same base and extents; scan it by itself",
        0);
    return false;
  }

  private void account(String name, BackingChain chain) throws IOException {
    findings.image();
    sharedBases.add(chain);
    if (chain.layers().get(0) instanceof VmdkLayer vmdk && vmdk.isLoneExtent()) {
      findings.note(
          name
              + " is one extent of a split VMDK and was read without its descriptor, as a disk of its own with no parent.");
    }
    for (ImageFile part : chain.parts()) {
      long known = mark(part, USED);
      if ((known & PASSED_ON) != 0 || mayHaveSlippedBy(part, known)) {
        findings.note(
            PathNames.name(part.path())
                + " is part of a disk image but was not recognised as one in time, so it is also counted by itself unless it was excluded. Use --exclude to count it once.");
      }
    }
  }

  private boolean mayHaveSlippedBy(ImageFile part, long known) {
    FileInfo info = part.info();
    boolean heldUnderItsOnlyName = (known & HELD) != 0 && info.links() == 1;
    return !heldUnderItsOnlyName
        && !ImageCandidates.hasSizeOfPart(info.size())
        && slippedBy.get(bitOf(info));
  }

  private static int bitOf(FileInfo info) {
    FileInfo.Identity identity = info.identity();
    long mixed = (identity == null ? info.size() : identity.inode()) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> (Long.SIZE - SLIPPED_BITS));
  }

  private long flagsOf(ImageFile part) throws IOException {
    FileInfo.Identity key = part.key();
    long known = flags.get(key.device(), key.inode());
    return known == -1 ? 0 : known;
  }

  /** Adds flags, and returns those that it had. */
  private long mark(ImageFile part, long more) throws IOException {
    FileInfo.Identity key = part.key();
    long known = flagsOf(part);
    flags.put(key.device(), key.inode(), known | more);
    return known;
  }

  @Override
  public void close() throws IOException {
    try (flags) {
      held.close();
    }
  }
}
