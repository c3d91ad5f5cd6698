package dev.dedupscan.internal.source.archive;

import com.google.common.base.Throwables;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.util.Failures;
import dev.dedupscan.internal.core.util.InvalidSettingException;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.run.engine.Engine;
import dev.dedupscan.internal.run.engine.StreamSplitter;
import dev.dedupscan.internal.source.content.Content;
import dev.dedupscan.internal.source.content.ContentChannel;
import dev.dedupscan.internal.source.os.FileInfo;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.WalkContext;
import dev.dedupscan.internal.source.walk.WalkOptions;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.BiConsumer;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.MemoryLimitException;

/**
 * Reads one archive from its start, and pushes each member to the engine as a stream of its own.
 */
public final class ArchiveReader {
  /**
   * A pipe that proves to be no archive is given back so many bytes, which is more than a bzip2
   * block.
   */
  private static final int PEEK_LIMIT = 2 * Sizes.MIB;

  private final FoundFile archive;
  private final boolean argument;
  private final Host host;
  private final Findings findings;
  private final byte[] buffer = new byte[128 * Sizes.KIB];

  /**
   * What all archives of a scan share.
   *
   * @param heads is shown the name and the first bytes of each member
   */
  public record Host(
      Engine engine,
      WalkOptions options,
      WalkContext context,
      BiConsumer<String, ByteBuffer> heads) {}

  /** {@code argument} says whether the user named it. */
  public ArchiveReader(FoundFile archive, boolean argument, Host host) {
    this.archive = archive;
    this.argument = argument;
    this.host = host;
    // The volume that counts the archive in the totals also reports on it.
    findings = archive.alias() ? new Findings() : host.context.findings();
  }

  /**
   * Counts the members, and makes findings of their faults. Returns null then. If it is no archive,
   * it counts nothing and returns all the bytes.
   */
  public @Nullable InputStream read(Content content) throws IOException {
    ContentChannel channel = new ContentChannel(content);
    InputStream bytes = new BufferedInputStream(channel.stream());
    bytes.mark(PEEK_LIMIT);
    try (Member.Source members = open(bytes, channel)) {
      if (members == null) {
        bytes.reset();
        return bytes;
      }
      count(members);
      if (content.changed()) {
        findings.changed(archive.name(), "was written to during the scan", false);
      }
    } catch (InvalidSettingException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // The library meets some damage with unchecked exceptions.
      host.context.checkRunning();
      String reason =
          Throwables.getRootCause(e) instanceof EOFException
              ? Archives.CUT_OFF
              : e instanceof MemoryLimitException ? Compression.TOO_LARGE : Failures.reason(e);
      findings.error(archive.name(), reason + "; what came before that is counted", 0);
    }
    return null;
  }

  private Member.@Nullable Source open(InputStream bytes, ContentChannel channel)
      throws IOException {
    ByteBuffer head = ByteBuffer.wrap(bytes.readNBytes(Archives.HEAD_BYTES));
    bytes.reset();
    if (Archives.isZip(head)) {
      return archive.info().type() == FileInfo.Type.PIPE
          ? ZipMembers.ofStream(bytes)
          : ZipMembers.ofFile(channel);
    }
    Compression compression = Compression.in(head);
    if (compression == null) {
      return Archives.isTar(head) ? new TarMembers(bytes) : null;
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

  private void count(Member.Source members) throws IOException {
    try (MemberRules rules =
        new MemberRules(archive, argument, host.options, host.context, findings)) {
      for (Member member = members.next(); member != null; member = members.next()) {
        host.context.checkRunning();
        if (rules.accepts(member)) {
          push(member, rules.nameOf(member), rules.volumeOf(member));
        }
      }
    }
  }

  private void push(Member member, String name, int volume) throws IOException {
    Pushed output =
        new Pushed(name, volume, SplitMix.of(archive.pathHash(), SplitMix.of(member.path())));
    try {
      member.data().copyTo(output);
      output.stream();
    } catch (Member.OwnFault e) {
      findings.error(name, Failures.reason(e), 0);
    } finally {
      findings.count(0, 0, Math.max(0, member.size() - output.position));
      if (output.stream != null) {
        output.stream.close();
      }
    }
  }

  /** Where a member's bytes go. One that yields none before it fails is no file in the figures. */
  private final class Pushed implements Member.Output {
    private final String name;
    private final int volume;
    private final long pathHash;
    private @Nullable StreamSplitter stream;
    private long position;

    Pushed(String name, int volume, long pathHash) {
      this.name = name;
      this.volume = volume;
      this.pathHash = pathHash;
    }

    StreamSplitter stream() throws IOException {
      stream = stream != null ? stream : host.engine.openStream(volume, archive.alias(), pathHash);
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
          host.heads.accept(name, ByteBuffer.wrap(buffer, 0, count));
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
