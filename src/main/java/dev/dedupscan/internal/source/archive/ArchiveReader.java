package dev.dedupscan.internal.source.archive;

import com.google.common.base.Throwables;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.StreamSink;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.content.ContentChannel;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.Semaphore;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.MemoryLimitException;

/** Reads one archive from its start, and writes each member to a stream of its own. */
final class ArchiveReader {
  final ContentChannel channel;

  private final WalkContext context;
  private final FoundFile file;
  private final Input archive;
  private final Content content;
  private final boolean argument;
  final Findings findings;
  private final Members members;
  private final byte[] buffer = new byte[128 * Sizes.KIB];

  /** How many members have been written. */
  long files;

  /** See {@link MemberRules#hasReplaced}. */
  boolean hasReplaced;

  /**
   * Whether a read of the archive's file has failed. Unlike damage, that may pass before a later
   * run.
   */
  boolean storageFailed;

  /** What becomes of the members. */
  interface Members extends MemberSink.Opener {
    /** Whether to write the member with this {@linkplain MemberRules#keyOf key}. */
    default boolean wants(long key) throws IOException {
      return true;
    }

    /** Is shown the first bytes of a member. Returns whether that is an archive itself. */
    default boolean isArchive(String name, ByteBuffer head) {
      return false;
    }
  }

  /** {@code argument} says whether the user named it. */
  ArchiveReader(
      WalkContext context,
      FoundFile file,
      Input archive,
      Content content,
      boolean argument,
      Members members,
      Findings findings) {
    this.context = context;
    this.file = file;
    this.archive = archive;
    this.content = content;
    this.argument = argument;
    this.members = members;
    this.findings = findings;
    channel =
        new ContentChannel(
            new Content.Forwarding(content) {
              @Override
              public int read(ByteBuffer into, long position) throws IOException {
                try {
                  return super.read(into, position);
                } catch (IOException e) {
                  storageFailed = true;
                  throw e;
                }
              }
            });
  }

  /**
   * Counts the members, and makes findings of their faults. Returns false if it is no archive, with
   * the stream back at its mark.
   *
   * @param turn is held while it decompresses, which takes much memory. It is taken after the first
   *     read, which hangs if the storage does.
   */
  boolean read(InputStream bytes, Semaphore turn, MemberVersions versions) throws IOException {
    try {
      ByteBuffer head = ByteBuffer.wrap(bytes.readNBytes(Archives.HEAD_BYTES));
      bytes.reset();
      int permits = Archives.isZip(head) || Compression.in(head) != null ? 1 : 0;
      turn.acquireUninterruptibly(permits);
      try (Member.Source source = open(head, bytes)) {
        if (source == null) {
          bytes.reset();
          return false;
        }
        count(source, versions);
      } finally {
        turn.release(permits);
      }
      if (content.changed()) {
        findings.changed(archive.name(), "was written to during the scan", false);
      }
    } catch (InvalidSettingException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // The library meets some damage with unchecked exceptions.
      context.checkRunning();
      String reason =
          Throwables.getRootCause(e) instanceof EOFException
              ? Archives.CUT_OFF
              : e instanceof MemoryLimitException ? Compression.TOO_LARGE : Failures.reason(e);
      findings.error(archive.name(), reason + "; what came before that is counted", 0);
    }

    return true;
  }

  private Member.@Nullable Source open(ByteBuffer head, InputStream bytes) throws IOException {
    int start = Archives.startOfZip(head);
    boolean pipe = archive.kind() == Input.Kind.STREAM;
    if (start >= 0) {
      return pipe ? ZipMembers.ofStream(bytes, start) : ZipMembers.ofFile(channel, start);
    }
    Compression compression = Compression.in(head);
    if (compression == null) {
      if (Archives.isTar(head)) {
        return new TarMembers(bytes);
      }
      return !pipe && Archives.mayEndInZip(archive.name(), head)
          ? ZipMembers.ofFile(channel, -1)
          : null;
    }
    InputStream unpacked =
        new BufferedInputStream(compression.unpack(CloseShieldInputStream.wrap(bytes)));
    boolean tar = false;
    try {
      unpacked.mark(Archives.HEAD_BYTES);
      tar = Archives.isTar(ByteBuffer.wrap(unpacked.readNBytes(Archives.HEAD_BYTES)));
      unpacked.reset();
      return tar ? new TarMembers(unpacked) : null;
    } finally {
      if (!tar) {
        unpacked.close();
      }
    }
  }

  private void count(Member.Source source, MemberVersions versions) throws IOException {
    try (MemberRules rules =
        new MemberRules(archive, file.row(), argument, context, findings, versions)) {
      for (Member member = source.next(); member != null; member = source.next()) {
        context.checkRunning();
        boolean accepted = rules.accepts(member);
        hasReplaced = rules.hasReplaced;
        if (accepted && members.wants(rules.keyOf(member))) {
          push(member, rules.inputOf(member));
        }
      }
    }
    if (source.strayBytes() > 0) {
      findings.note(
          NoteKind.BYTES_AFTER_ARCHIVE,
          "%s is followed by %s that belong to no member, and are not counted.",
          archive.name(),
          Sizes.format(source.strayBytes()));
    }
  }

  private void push(Member member, Input input) throws IOException {
    Pushed output = new Pushed(input);
    boolean whole = false;
    try {
      member.data().copyTo(output);
      output.stream();
      whole = true;
    } catch (Member.OwnFault e) {
      findings.error(input.name(), Failures.reason(e), 0);
    } finally {
      long counted = output.position;
      if (output.stream != null && !whole) {
        counted = output.stream.breakOff();
      } else if (output.stream != null) {
        output.stream.close();
      }
      findings.count(0, 0, Math.max(0, member.size() - counted));
      findings.closedArchive(output.isArchive ? counted : 0);
    }
  }

  /** Where a member's bytes go. One that yields none before it fails is no file in the figures. */
  private final class Pushed implements Member.Output {
    private final Input member;
    private @Nullable StreamSink stream;
    private long position;
    private boolean isArchive;

    Pushed(Input member) {
      this.member = member;
    }

    StreamSink stream() throws IOException {
      if (stream == null) {
        stream = members.open(member);
        files++;
      }
      return stream;
    }

    @Override
    public long copy(InputStream from, long most) throws IOException {
      long start = position;
      while (position - start < most) {
        int wanted = (int) Math.min(buffer.length, most - (position - start));
        int count =
            position == 0
                ? from.readNBytes(buffer, 0, Math.min(wanted, 4096))
                : from.read(buffer, 0, wanted);
        if (count <= 0) {
          break;
        }
        if (position == 0) {
          isArchive = members.isArchive(member.name(), ByteBuffer.wrap(buffer, 0, count));
        }
        stream().write(ByteBuffer.wrap(buffer, 0, count));
        position += count;
      }
      return position - start;
    }

    @Override
    public void hole(long bytes) throws IOException {
      if (bytes != 0) {
        stream().skip(bytes);
        position += bytes;
      }
    }
  }
}
