package dev.dedupscan.internal.source.archive;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Input;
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
import java.util.function.BiConsumer;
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
  private final BiConsumer<String, ByteBuffer> heads;
  private final boolean wanted;
  private final Semaphore unpacking;

  /**
   * The archives that their storage has cut short. An alias must not read further, if a later run
   * may go on.
   */
  private final Set<FileInfo.Identity> cutShort = ConcurrentHashMap.newKeySet();

  /**
   * @param sink null if archives are only to be told from other files, and not opened
   * @param heads is shown the name and the first bytes of each member
   */
  public ArchiveOpener(
      WalkContext context,
      @Nullable MemberSink sink,
      Predicate<FoundFile> isArgument,
      BiConsumer<String, ByteBuffer> heads) {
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
    return mustRead(file)
        && MemberRules.dividesArchive(context.volumes().mode(), isArgument.test(file));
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
    } else if (!sink.isCounted(input)
        && !(input.alias() && identity != null && cutShort.contains(identity))) {
      Input plain = read(file, input, sink);
      if (plain != null && !context.selection().skipsBySize(plain.size())) {
        next.accept(numbered(file, plain));
      }
    }
  }

  /** Gives a file that has proved to be no archive the number of its volume. */
  private Input numbered(FoundFile file, Input input) {
    return divides(file) ? input.inVolume(context.volumes().numberOf(file)) : input;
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
    ArchiveReader reader =
        new ArchiveReader(context, input, content, pipe || isArgument.test(file), members, heads);
    InputStream bytes = new BufferedInputStream(reader.channel.stream());
    bytes.mark(PEEK_LIMIT);
    boolean keptOpen = false;
    try {
      // A pipe's writer may be waiting on another pipe, so a pipe never waits for its turn.
      if (reader.read(bytes, pipe ? new Semaphore(1) : unpacking)) {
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
