package dev.dedupscan.internal.run.spot;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Cut;
import dev.dedupscan.internal.core.block.CutSizer;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.findings.NoteKind;
import dev.dedupscan.internal.core.util.Sizes;
import dev.dedupscan.internal.run.engine.Budget;
import dev.dedupscan.internal.run.spot.BlockSampler.SampledBlock;
import dev.dedupscan.internal.source.content.Content;
import dev.dedupscan.internal.source.content.OpenInput;
import dev.dedupscan.internal.source.content.Zeros;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads and sizes one cut's sampled blocks. Thread-safe, for readers with different numbers. */
final class SpotReader implements AutoCloseable {
  private static final int SECTOR = Chunking.AtHoles.SECTOR;

  private final Cut cut;
  private final BooleanSupplier stopped;
  private final Findings findings;
  private final byte[][] buffers;

  /** Readers take turns at these, which keeps the threads that compress within the budget. */
  private final BlockingQueue<CutSizer> idleSizers = new LinkedBlockingQueue<>();

  SpotReader(Cut cut, Budget budget, Findings findings, BooleanSupplier stopped)
      throws IOException {
    this.findings = findings;
    this.cut = cut;
    this.stopped = stopped;

    buffers = new byte[budget.readers()][cut.blockSize()];
    for (int i = 0; i < Math.min(budget.threads(), budget.readers()); i++) {
      idleSizers.add(new CutSizer(cut));
    }
  }

  /** Returns null if the block cannot be read. */
  @Nullable Block read(int reader, SampledBlock sampled, OpenInput source) {
    Content content = stopped.getAsBoolean() ? null : source.content();
    if (content == null) {
      return null;
    }
    byte[] data = buffers[reader];
    int bytes = sampled.bytes();
    Block block = new Block(cut.codecs().size());
    block.length =
        bytes == cut.blockSize()
            ? bytes
            : cut.tail().paddedLength(bytes, sampled.offset() == 0, cut);
    block.remainder = cut.tail().isRemainder(block.length);
    if (isHole(content, sampled.offset(), bytes)) {
      block.kind = BlockKind.HOLE;
    } else if (fill(ByteBuffer.wrap(data, 0, bytes), content, sampled, source)) {
      Arrays.fill(data, bytes, block.length, (byte) 0);
      block.kind = Zeros.all(ByteBuffer.wrap(data), 0, bytes) ? BlockKind.ZERO : BlockKind.DATA;
      if (!(cut.chunking() instanceof Chunking.AtHoles)
          || !measureBetweenHoles(data, block, content, sampled)) {
        measure(data, 0, block.length, block.sizes);
      }
    } else {
      return null;
    }
    return block;
  }

  private static boolean isHole(Content content, long offset, int length) {
    try {
      return content.nextData(offset) >= offset + length;
    } catch (IOException e) {
      // Reading is right for holes too, and meets the same fault if it matters.
      return false;
    }
  }

  private boolean fill(ByteBuffer buffer, Content content, SampledBlock sampled, OpenInput source) {
    try {
      while (buffer.hasRemaining() && !stopped.getAsBoolean()) {
        if (content.read(buffer, sampled.offset() + buffer.position()) < 0) {
          source.endedEarly();
          break;
        }
      }
    } catch (IOException e) {
      if (!source.isStopping()) {
        source.readFailed(sampled.offset(), e);
        findings.count(0, 0, sampled.bytes());
      }
    }
    return !buffer.hasRemaining();
  }

  /**
   * Makes one block of the stretches of data in a sampled one, each of which takes whole sectors.
   * Returns false if it has no hole.
   */
  private boolean measureBetweenHoles(
      byte[] data, Block block, Content content, SampledBlock sampled) {
    int[] sums = new int[block.sizes.length];
    int stored = 0;
    for (int from = 0; from < sampled.bytes(); ) {
      int to = from;
      while (to < sampled.bytes()
          && !isHole(
              content, sampled.offset() + to, Math.min(SECTOR, sampled.bytes() - to), data, to)) {
        to = Math.min(sampled.bytes(), to + SECTOR);
      }
      if (to - from == sampled.bytes()) {
        return false;
      }
      if (to > from) {
        measure(data, from, to - from, block.sizes);
        for (int codec = 0; codec < sums.length; codec++) {
          sums[codec] =
              (int) Sizes.roundUp(sums[codec], SECTOR)
                  + (to - from <= SECTOR ? SECTOR : Math.min(to - from, block.sizes[codec]));
        }
        stored += to - from;
      }
      from = to + SECTOR;
    }
    findings.note(
        NoteKind.SPARSE_SAMPLE,
        "A spot check draws blocks on a fixed grid, which splits the extents of sparse files. On btrfs and ceph, its figure can then be 6% too high, whatever its interval.");
    block.length = stored;
    block.remainder = stored <= SECTOR;
    System.arraycopy(sums, 0, block.sizes, 0, sums.length);
    return true;
  }

  /** Only bytes that were read as zeros are asked about. */
  private static boolean isHole(Content content, long offset, int length, byte[] data, int at) {
    return Zeros.all(ByteBuffer.wrap(data), at, length) && isHole(content, offset, length);
  }

  private void measure(byte[] data, int from, int length, int[] sizes) {
    CutSizer sizer = Uninterruptibles.takeUninterruptibly(idleSizers);
    try {
      sizer.measure(ByteBuffer.wrap(data), from, length, sizes);
    } finally {
      idleSizers.add(sizer);
    }
  }

  @Override
  public void close() {
    idleSizers.forEach(CutSizer::close);
  }
}
