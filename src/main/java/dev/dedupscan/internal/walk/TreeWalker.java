package dev.dedupscan.internal.walk;

import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.os.FileInfo;
import dev.dedupscan.internal.os.Mount;
import dev.dedupscan.internal.os.PathNames;
import dev.dedupscan.internal.os.SystemFiles;
import dev.dedupscan.internal.scratch.Spool;
import dev.dedupscan.internal.util.Failures;
import dev.dedupscan.internal.util.Sizes;
import dev.dedupscan.internal.walk.DuplicatePathFilter.Seen;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.NoSuchFileException;
import org.jspecify.annotations.Nullable;

/**
 * Walks directory trees. Each directory is listed to its end before the next is opened, and its
 * subdirectories wait on a stack, so neither depth nor width costs memory or descriptors.
 *
 * <p>A resumed scan must look at the files that it has already read, to see whether they changed.
 * It does that last, so that a walk which is slower than the time limit still reaches unread files.
 */
@SuppressWarnings("EnumOrdinal") // The spools never outlive the process.
final class TreeWalker implements Closeable {
  private final SystemFiles system;
  private final Findings findings;
  private final PathFilter filter;
  private final DuplicatePathFilter duplicates;
  private final ShareCheck shares;
  private final WalkContext context;
  private final Spool directories;
  private final Spool postponed;
  private long failures;

  /** False while the walk is in the path lists, which may name any empty directory. */
  boolean inArguments;

  TreeWalker(
      SystemFiles system,
      PathFilter filter,
      DuplicatePathFilter duplicates,
      ShareCheck shares,
      WalkContext context) {
    this.shares = shares;
    this.system = system;
    this.findings = context.findings();
    this.filter = filter;
    this.duplicates = duplicates;
    this.context = context;
    directories = new Spool(context.scratch(), Sizes.MIB);
    postponed = new Spool(context.scratch(), 4 * Sizes.MIB);
  }

  /** Faults in the tree become findings. One in the sink or a scratch file ends the walk. */
  void walk(WalkedPath start) throws IOException {
    descend(start);
    for (byte[] next = directories.pop(); next != null; next = directories.pop()) {
      descend(WalkedPath.decode(ByteBuffer.wrap(next)));
    }
  }

  /**
   * Lists a directory, then its last subdirectory, and so on down. Each is opened from its parent,
   * since resolving whole paths would make a long chain take quadratic time.
   */
  private void descend(WalkedPath start) throws IOException {
    SystemFiles.Listing listing = null;
    try {
      for (WalkedPath directory = start; directory != null; ) {
        context.checkRunning();
        SystemFiles.Listing parent = listing;
        listing = open(directory, parent);
        if (parent != null) {
          parent.close();
        }
        directory = listing == null ? null : list(directory, listing);
      }
    } finally {
      if (listing != null) {
        listing.close();
      }
    }
  }

  private SystemFiles.@Nullable Listing open(
      WalkedPath directory, SystemFiles.@Nullable Listing parent) {
    duplicates.register(directory);
    try {
      return parent == null
          ? system.list(directory.typed(), directory.isRoot())
          : parent.list(directory.lastName());
    } catch (IOException e) {
      report(directory, e);
      return null;
    }
  }

  /** Returns the last subdirectory, if any. The others go on the stack. */
  private @Nullable WalkedPath list(WalkedPath directory, SystemFiles.Listing listing)
      throws IOException {
    byte[] real = directory.real();
    Mount mount = filter.mounts.mountOf(real);
    Seen seen =
        shares.enter(directory, real, mount)
            ? duplicates.enter(directory, real, listing.info(), mount)
            : null;
    if (seen == null) {
      return null;
    }
    WalkedPath last = null;
    long errors = failures;
    byte[] first = next(directory, listing);
    if (directory.isRoot() && inArguments && failures == errors) {
      shares.listed(directory, first == null);
    }
    for (byte[] name = first; name != null; name = next(directory, listing)) {
      WalkedPath entry = directory.resolve(name);
      if (filter.skipsByName(entry, PathNames.name(name), real, listing.info())) {
        continue;
      }
      if (context.earlier().isResumed() && context.earlier().canWait(entry.hash(), entry::name)) {
        postpone(entry, listing.info(), seen);
      } else if (visit(entry, listing, listing.info(), seen)) {
        if (last != null) {
          directories.add(last.encode(0).array());
        }
        last = entry;
      }
    }
    return last;
  }

  private void postpone(WalkedPath entry, FileInfo parent, Seen parentSeen) throws IOException {
    ByteBuffer record = entry.encode(FileInfo.ENCODED_BYTES + 1).put((byte) parentSeen.ordinal());
    postponed.add(parent.writeTo(record).array());
  }

  private byte @Nullable [] next(WalkedPath directory, SystemFiles.Listing listing) {
    try {
      return listing.next();
    } catch (IOException e) {
      report(directory, e);
      return null;
    }
  }

  /** Call it once every argument has been walked. */
  void visitPostponed() throws IOException {
    for (byte[] record = postponed.poll(); record != null; record = postponed.poll()) {
      ByteBuffer in = ByteBuffer.wrap(record);
      WalkedPath entry = WalkedPath.decode(in);
      Seen seen = Seen.values()[in.get()];
      if (visit(entry, null, FileInfo.readFrom(in), seen)) {
        walk(entry);
      }
    }
  }

  /** Passes a file on or skips it. Returns true for a directory that is to be walked. */
  private boolean visit(
      WalkedPath entry, SystemFiles.@Nullable Listing listing, FileInfo parent, Seen parentSeen)
      throws IOException {
    context.checkRunning();
    byte[] rawName = entry.lastName();
    FileInfo info;
    try {
      info = listing == null ? system.stat(entry.typed(), false) : listing.stat(rawName);
    } catch (IOException e) {
      report(entry, e);
      return false;
    }
    String name = PathNames.name(rawName);
    switch (info.type()) {
      case FILE -> {
        if (listing != null && parentSeen != Seen.FIRST && context.earlier().isResumed()) {
          // This is a second name, as in a bind mount. It must not overtake a postponed first one.
          postpone(entry, parent, parentSeen);
        } else if (!filter.skipsFile(entry, name, info)) {
          duplicates.offer(entry, info, parentSeen);
        }
      }
      case DIRECTORY -> {
        return !filter.skipsDirectory(entry, name, info, parent);
      }
      case LINK -> findings.skip(Findings.Skip.LINK);
      case BLOCK_DEVICE, PIPE, OTHER -> findings.skip(Findings.Skip.SPECIAL);
    }
    return false;
  }

  private void report(WalkedPath path, IOException failure) {
    failures++;
    if (path.isRoot() && inArguments) {
      shares.unreachable(path.name(), failure);
    }
    if (failure instanceof NoSuchFileException) {
      findings.changed(path.name(), "vanished", false);
    } else {
      findings.error(path.name(), Failures.reason(failure), 0);
    }
  }

  @Override
  public void close() throws IOException {
    try (postponed) {
      directories.close();
    }
  }
}
