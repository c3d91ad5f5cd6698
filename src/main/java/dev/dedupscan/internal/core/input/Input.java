package dev.dedupscan.internal.core.input;

import dev.dedupscan.internal.core.util.SplitMix;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One thing to be cut into blocks from its offset 0.
 *
 * @param name how reports and messages call it
 * @param pathHash the same in every run and from any working directory. A checkpoint knows the
 *     input by this, and by the identity in {@code info} with the key of its piece.
 * @param info its size is the number of bytes that the opener will yield
 * @param volume a number from {@code VolumeNames}, or 0 in a scan without volumes
 * @param alias whether another volume has already brought it into the totals
 * @param piece null unless it is one of several inputs that come out of one file
 * @param view which cuts count it
 */
public record Input(
    String name,
    long pathHash,
    Kind kind,
    FileInfo info,
    int volume,
    boolean alias,
    Opener opener,
    @Nullable Piece piece,
    View view) {
  /**
   * One of several inputs in a file.
   *
   * @param place how messages call it, such as {@code partition 2}
   * @param key tells it from the others, in every run. It is 0 for the first, which stands for the
   *     file.
   */
  public record Piece(String place, long key) {}

  /** What the bytes are. */
  public enum Kind {
    FILE,
    DEVICE,
    /** A pipe, which has no size and can be read only once. */
    STREAM,
    /** The guest's view of a disk image. */
    VIRTUAL_DISK
  }

  /** Opens the input on a reader thread. */
  @FunctionalInterface
  public interface Opener {
    /** For an input whose bytes are written to a {@link StreamSink}. */
    Opener NONE =
        () -> {
          throw new IOException("it can be read only once, in order");
        };

    Content open() throws IOException;
  }

  /** Takes inputs, on one thread. It may block, or throw to end the scan. */
  @FunctionalInterface
  public interface Sink {
    void accept(Input input) throws IOException;
  }

  /**
   * The blocks of an input that start from {@code from} up to {@code to}.
   *
   * @param gap null unless an earlier run left just these blocks unread
   */
  public record Range(Input input, long from, long to, @Nullable Gap gap) {
    public Range(Input input, long from, long to) {
      this(input, from, to, null);
    }

    /** The one cut whose blocks are meant, or {@link Gap#ALL_CUTS}. */
    public int cut() {
      return gap == null ? Gap.ALL_CUTS : gap.cut;
    }

    /** Whether reading it counts the input as a file. */
    public boolean opensFile() {
      return from == 0 && input.startsFile() && (gap == null || gap.opensFile);
    }
  }

  /** What a checkpoint knows of blocks that a run passed but did not count. */
  public record Gap(long number, int cut, boolean opensFile) {
    public static final int ALL_CUTS = -1;
  }

  /** A file, device or pipe as it is. */
  public Input(
      String name, long pathHash, FileInfo info, int volume, boolean alias, Opener opener) {
    this(name, pathHash, kindOf(info), info, volume, alias, opener, null, View.ALL);
  }

  private static Kind kindOf(FileInfo info) {
    return switch (info.type()) {
      case PIPE -> Kind.STREAM;
      case BLOCK_DEVICE -> Kind.DEVICE;
      default -> Kind.FILE;
    };
  }

  public long size() {
    return info.size();
  }

  public Input withOpener(Opener other) {
    return new Input(name, pathHash, kind, info, volume, alias, other, piece, view);
  }

  public Input inVolume(int number) {
    return new Input(name, pathHash, kind, info, number, alias, opener, piece, view);
  }

  public Input withView(View other) {
    return new Input(name, pathHash, kind, info, volume, alias, opener, piece, other);
  }

  public Input withAlias(boolean isAlias) {
    return new Input(name, pathHash, kind, info, volume, isAlias, opener, piece, view);
  }

  /** What is found inside this input, such as the disk in an image, under the same name. */
  public Input holding(Kind inner, long size, Opener other) {
    return new Input(name, pathHash, inner, info.withSize(size), volume, alias, other, piece, view);
  }

  /** The same input as one of several in its file, of which the first must have the key 0. */
  public Input asPiece(String place, long key) {
    long inFile = key == 0 ? pieceKey() : SplitMix.of(pieceKey(), key);
    long hash = key == 0 ? pathHash : SplitMix.of(pathHash, key);
    return new Input(
        name,
        hash,
        kind,
        info,
        volume,
        alias,
        opener,
        new Piece(piece == null ? place : piece.place + ", " + place, inFile),
        view);
  }

  public long pieceKey() {
    return piece == null ? 0 : piece.key;
  }

  /** Whether it is all of its file, or the first piece. */
  public boolean startsFile() {
    return pieceKey() == 0;
  }

  /** The name with the piece, for messages that concern no other. */
  public String fullName() {
    return piece == null ? name : name + "/" + piece.place;
  }
}
