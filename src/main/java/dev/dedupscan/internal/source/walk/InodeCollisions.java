package dev.dedupscan.internal.source.walk;

import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.scratch.KeyTable;
import dev.dedupscan.internal.core.util.PathHash;
import dev.dedupscan.internal.core.util.PathNames;
import dev.dedupscan.internal.core.util.SplitMix;
import java.io.Closeable;
import java.io.IOException;

/**
 * Deals with the files and directories of a share that have the same inode number, size and times,
 * which {@link MountTable#identify} leaves open. They are one thing behind a link that the server
 * follows, or copies in a snapshot. Not thread-safe.
 */
final class InodeCollisions implements Closeable {
  private static final long FIRST_WITH_NUMBER = 1;
  private static final long FIRST_WITH_STAMP = 2;
  private static final long DIRECTORY_AT = 3;
  private static final long NAMES_MET = 4;
  private static final long COPY_AT = 5;

  private final WalkContext context;
  private final KeyTable table;

  InodeCollisions(WalkContext context) {
    this.context = context;
    table = new KeyTable(context.scratch());
  }

  /** Tells the journal of a device on which one number stands for two files. */
  void see(FileInfo.Identity identity) throws IOException {
    long own = identity.tieBreaker() >>> 1;
    long first = table.put(key(FIRST_WITH_NUMBER, identity), identity.inode(), own);
    if (first != KeyTable.ABSENT && first != own) {
      context.earlier().inodesRepeat(identity.device());
    }
  }

  /** Returns false for a directory that is its own ancestor, and warns of any other look-alike. */
  boolean enter(WalkedPath directory, FileInfo info, FileInfo.Identity identity)
      throws IOException {
    long stamp = SplitMix.of(identity.inode(), info.stamp());
    long place = identity.tieBreaker() >>> 1;
    long first = table.get(key(FIRST_WITH_STAMP, identity), stamp);
    if (first == KeyTable.ABSENT) {
      table.put(key(FIRST_WITH_STAMP, identity), stamp, place);
    } else if (first != place) {
      if (isOwnAncestor(directory.real(), identity, stamp)) {
        context
            .findings()
            .note(
                NoteKind.LOOP_SKIPPED,
                "%s was skipped, since it has the inode number and times of a folder that it lies in.",
                directory.name());
        return false;
      }
      context
          .findings()
          .note(
              NoteKind.SAME_DATA_TWICE,
              "%s has the inode number and times of another folder. It is counted, but may be a snapshot or a link that the server follows; --exclude leaves it out.",
              directory.name());
    }
    table.put(key(DIRECTORY_AT, identity), SplitMix.of(stamp, directory.hash()), 0);
    return true;
  }

  private boolean isOwnAncestor(byte[] real, FileInfo.Identity identity, long stamp)
      throws IOException {
    long prefix = PathHash.EMPTY;
    for (byte next : real) {
      if (next == PathNames.SEPARATOR
          && table.get(key(DIRECTORY_AT, identity), SplitMix.of(stamp, prefix))
              != KeyTable.ABSENT) {
        return true;
      }
      prefix = PathHash.append(prefix, next);
    }
    return false;
  }

  /** A file with n links has at most n names, so each further n belong to a copy of it. */
  FileInfo.Identity ofHardLink(FileInfo.Identity identity, long links, long place)
      throws IOException {
    long name = SplitMix.of(identity.number(), place);
    long copy = table.get(key(COPY_AT, identity), name);
    if (copy == KeyTable.ABSENT) {
      long names = Math.max(0, table.get(key(NAMES_MET, identity), identity.number()));
      table.put(key(NAMES_MET, identity), identity.number(), names + 1);
      copy = names / links;
      table.put(key(COPY_AT, identity), name, copy);
    }
    return new FileInfo.Identity(
        identity.device(), identity.inode(), identity.tieBreaker() + 2 * copy);
  }

  private static long key(long kind, FileInfo.Identity identity) {
    return SplitMix.of(kind, identity.device());
  }

  @Override
  public void close() throws IOException {
    table.close();
  }
}
