package dev.dedupscan.internal.source.archive;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.Fact;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Input;
import dev.dedupscan.internal.core.input.StreamSink;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.source.walk.Container;
import dev.dedupscan.internal.source.walk.FoundFile;
import dev.dedupscan.internal.source.walk.WalkContext;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Opens the files that may be tar or zip archives, a few at once. Documents in zip form stay files.
 */
public final class ArchiveOpener implements Container {
  /**
   * A pipe that proves to be no archive is given back so many bytes, which is more than a bzip2
   * block.
   */
  private static final int PEEK_LIMIT = 2 * Sizes.MIB;

  private final WalkContext context;
  private final @Nullable MemberSink sink;
  private final Predicate<FoundFile> isArgument;
  private final Function<Findings, BiPredicate<String, ByteBuffer>> heads;
  private final boolean wanted;
  private final Semaphore unpacking;

  /**
   * The archives that their storage has cut short. An alias must not read further, if a later run
   * may go on.
   */
  private final Set<FileInfo.Identity> cutShort = ConcurrentHashMap.newKeySet();

  /**
   * @param sink null if archives are only to be told from other files, and not opened
   * @param heads makes a test for the findings of an archive. That is shown the name and the first
   *     bytes of each member, and says whether that is an archive too
   */
  public ArchiveOpener(
      WalkContext context,
      @Nullable MemberSink sink,
      Predicate<FoundFile> isArgument,
      Function<Findings, BiPredicate<String, ByteBuffer>> heads) {
    this.context = context;
    this.sink = sink;
    this.isArgument = isArgument;
    this.heads = heads;
    wanted = context.options().get(Options.OPEN_ARCHIVES);
    unpacking = new Semaphore(sink == null ? 0 : sink.archivesAtOnce());
  }

  /** Whether such a file is read as an archive, if it proves to be one. */
  public boolean admits(String name, FileInfo info, boolean argument) {
    return wanted
        && info.type() != FileInfo.Type.BLOCK_DEVICE
        && (argument || Archives.hasArchiveName(name));
  }

  @Override
  public boolean mustRead(FoundFile file) {
    return wanted
        && file.guestSize().isEmpty()
        && admits(file.name(), file.info(), isArgument.test(file));
  }

  /**
   * Whether the file, if it is an archive, is no volume itself since its members have their own.
   */
  public boolean divides(FoundFile file) {
    return mustRead(file) && context.volumes().rule().divides(isArgument.test(file));
  }

  @Override
  public void open(FoundFile file, Input input, Input.Sink next) throws IOException {
    FileInfo.Identity identity = input.info().identity();
    if (!mustRead(file)) {
      next.accept(input);
    } else if (sink == null) {
      if (Archives.hasArchiveName(file.name()) || !context.selection().skipsBySize(input.size())) {
        next.accept(numbered(file, input));
      }
    } else if (sink.isCounted(input)) {
      if (context.earlier().knows(Fact.REPLACED_MEMBERS, input.pathHash())) {
        subtractReplaced(file, input, sink);
      }
    } else if (!(input.alias() && identity != null && cutShort.contains(identity))) {
      Input plain = read(file, input, sink);
      if (plain != null && !context.selection().skipsBySize(plain.size())) {
        next.accept(numbered(file, plain));
      }
    }
  }

  /** Gives a file that has proved to be no archive the number of its volume. */
  private Input numbered(FoundFile file, Input input) {
    return divides(file) && !context.catalog().keepsRows()
        ? input.inVolume(context.volumes().numberOf(file))
        : input;
  }

  /**
   * Counts the members and returns null. If it is no archive, it counts nothing and returns the
   * input.
   */
  private @Nullable Input read(FoundFile file, Input input, MemberSink members) throws IOException {
    boolean pipe = input.kind() == Input.Kind.STREAM;
    Content content;
    try {
      content = input.opener().open();
    } catch (IOException reportedByItsReader) {
      return input;
    }
    // The volume that counts the archive in the totals also reports on it.
    Findings findings = input.alias() ? new Findings() : context.findings().newSibling();
    ArchiveReader reader =
        new ArchiveReader(
            context,
            file,
            input,
            content,
            pipe || isArgument.test(file),
            counting(members, heads.apply(findings)),
            findings);
    InputStream bytes = streamOf(reader);
    boolean keptOpen = false;
    try (MemberVersions versions = new MemberVersions(context.scratch())) {
      // A pipe's writer may be waiting on another pipe, so a pipe never waits for its turn.
      if (reader.read(bytes, pipe ? new Semaphore(1) : unpacking, versions)) {
        if (reader.hasReplaced) {
          context.earlier().learn(Fact.REPLACED_MEMBERS, input.pathHash());
          subtractReplaced(file, input, members);
        }
        if (!input.alias() || findings.summary().errorCount() == 0) {
          members.finish(input, reader.files, input.alias() ? new Findings() : findings);
        }
        FileInfo.Identity identity = input.info().identity();
        if (reader.storageFailed
            && identity != null
            && context.options().isSet(Options.CHECKPOINT)) {
          cutShort.add(identity);
        }
        return null;
      }
      keptOpen = pipe;
      return pipe ? input.withOpener(() -> new Replayed(content, bytes)) : input;
    } finally {
      if (!keptOpen) {
        content.close();
      }
    }
  }

  private static InputStream streamOf(ArchiveReader reader) {
    InputStream bytes = new BufferedInputStream(reader.channel.stream());
    bytes.mark(PEEK_LIMIT);
    return bytes;
  }

  private static ArchiveReader.Members counting(
      MemberSink members, BiPredicate<String, ByteBuffer> isArchive) {
    return new ArchiveReader.Members() {
      @Override
      public StreamSink open(Input member) throws IOException {
        return members.open(member);
      }

      @Override
      public boolean isArchive(String name, ByteBuffer head) {
        return isArchive.test(name, head);
      }
    };
  }

  /**
   * Which versions were replaced is known only at the end, so the archive is read once to learn
   * that and once for them.
   */
  private void subtractReplaced(FoundFile file, Input archive, MemberSink members) {
    members.subtract(
        archive,
        to -> {
          try (MemberVersions all = new MemberVersions(context.scratch());
              MemberVersions soFar = new MemberVersions(context.scratch())) {
            readAgain(file, archive, all, null, to);
            readAgain(file, archive, soFar, all, to);
          }
        });
  }

  /** Fills {@code versions}, and writes the members that {@code known} shows to be replaced. */
  private void readAgain(
      FoundFile file,
      Input archive,
      MemberVersions versions,
      @Nullable MemberVersions known,
      MemberSink.Opener to)
      throws IOException {
    ArchiveReader.Members replaced =
        new ArchiveReader.Members() {
          @Override
          public StreamSink open(Input member) throws IOException {
            return to.open(member);
          }

          @Override
          public boolean wants(long key) throws IOException {
            return known != null && known.isReplaced(key);
          }
        };
    try (Content content = archive.opener().open()) {
      ArchiveReader reader =
          new ArchiveReader(
              context, file, archive, content, isArgument.test(file), replaced, new Findings());
      reader.read(streamOf(reader), unpacking, versions);
    }
  }

  /** A pipe whose first bytes have been read and kept. */
  private static final class Replayed extends Content.Forwarding {
    private final InputStream bytes;
    private final byte[] buffer = new byte[128 * Sizes.KIB];

    Replayed(Content pipe, InputStream bytes) {
      super(pipe);
      this.bytes = bytes;
    }

    @Override
    public int read(ByteBuffer into, long position) throws IOException {
      int count = bytes.read(buffer, 0, Math.min(buffer.length, into.remaining()));
      into.put(buffer, 0, Math.max(0, count));
      return count;
    }
  }
}
