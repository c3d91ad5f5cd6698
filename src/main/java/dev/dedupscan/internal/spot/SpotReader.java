package dev.dedupscan.internal.spot;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.block.Block;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.block.CutSizer;
import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.content.OpenInput;
import dev.dedupscan.internal.content.Zeros;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.spot.BlockSampler.SampledBlock;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Reads and sizes one cut's sampled blocks. Thread-safe, for readers with different numbers. */
final class SpotReader implements AutoCloseable {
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
            : cut.tail().paddedLength(bytes, sampled.offset() == 0, cut.blockSize());
    block.remainder = cut.tail().isRemainder(block.length);
    if (isHole(content, sampled)) {
      block.kind = BlockKind.HOLE;
    } else if (fill(ByteBuffer.wrap(data, 0, bytes), content, sampled, source)) {
      Arrays.fill(data, bytes, block.length, (byte) 0);
      block.kind = Zeros.all(ByteBuffer.wrap(data), 0, bytes) ? BlockKind.ZERO : BlockKind.DATA;
      measure(data, block);
    } else {
      return null;
    }
    return block;
  }

  private static boolean isHole(Content content, SampledBlock sampled) {
    try {
      return content.nextData(sampled.offset()) >= sampled.offset() + sampled.bytes();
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

  private void measure(byte[] data, Block block) {
    CutSizer sizer = Uninterruptibles.takeUninterruptibly(idleSizers);
    try {
      sizer.measure(ByteBuffer.wrap(data), 0, block.length, block.sizes);
    } finally {
      idleSizers.add(sizer);
    }
  }

  @Override
  public void close() {
    idleSizers.forEach(CutSizer::close);
  }
}
