package dev.dedupscan.internal.spot;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.analysis.PlainBlock;
import dev.dedupscan.internal.block.BlockKind;
import dev.dedupscan.internal.block.Codecs;
import dev.dedupscan.internal.block.Cut;
import dev.dedupscan.internal.content.Content;
import dev.dedupscan.internal.engine.Budget;
import dev.dedupscan.spi.BlockSizer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BooleanSupplier;

/** Reads and sizes one cut's picks. Thread-safe, for readers with different numbers. */
final class SpotReader implements AutoCloseable {
  private final Cut cut;
  private final BooleanSupplier stopped;
  private final byte[] zeros;
  private final byte[][] buffers;

  /** Readers take turns at these, which keeps the threads that compress within the budget. */
  private final BlockingQueue<List<BlockSizer>> idleSizers = new LinkedBlockingQueue<>();

  SpotReader(Cut cut, Budget budget, BooleanSupplier stopped) throws IOException {
    this.cut = cut;
    this.stopped = stopped;
    zeros = new byte[cut.blockSize()];
    buffers = new byte[budget.readers()][cut.blockSize()];
    for (int i = 0; i < Math.min(budget.threads(), budget.readers()); i++) {
      List<BlockSizer> sizers = new ArrayList<>();
      for (String codec : cut.codecs()) {
        sizers.add(Codecs.load(codec, cut.blockSize()));
      }
      idleSizers.add(sizers);
    }
  }

  void read(int reader, SampledBlock pick, Visit visit) {
    Content content = stopped.getAsBoolean() ? null : visit.content();
    if (content == null) {
      return;
    }
    byte[] data = buffers[reader];
    int bytes = pick.bytes();
    PlainBlock block = new PlainBlock(cut.codecs().size());
    block.length =
        bytes == cut.blockSize()
            ? bytes
            : cut.tail().storedLength(bytes, pick.offset == 0, cut.blockSize());
    if (isHole(content, pick)) {
      block.kind = BlockKind.HOLE;
    } else if (fill(ByteBuffer.wrap(data, 0, bytes), content, pick, visit)) {
      Arrays.fill(data, bytes, block.length, (byte) 0);
      block.kind = Arrays.equals(data, 0, bytes, zeros, 0, bytes) ? BlockKind.ZERO : BlockKind.DATA;
      measure(data, block);
    } else {
      return;
    }
    pick.block = block;
  }

  private static boolean isHole(Content content, SampledBlock pick) {
    try {
      return content.nextData(pick.offset) >= pick.offset + pick.bytes();
    } catch (IOException e) {
      // Reading is right for holes too, and meets the same fault if it matters.
      return false;
    }
  }

  private boolean fill(ByteBuffer buffer, Content content, SampledBlock pick, Visit visit) {
    try {
      while (buffer.hasRemaining() && !stopped.getAsBoolean()) {
        if (content.read(buffer, pick.offset + buffer.position()) < 0) {
          visit.changed("shrank while it was read");
          break;
        }
      }
    } catch (IOException e) {
      visit.failed(pick, e);
    }
    return !buffer.hasRemaining();
  }

  private void measure(byte[] data, PlainBlock block) {
    List<BlockSizer> sizers = Uninterruptibles.takeUninterruptibly(idleSizers);
    try {
      for (int codec = 0; codec < block.sizes.length; codec++) {
        block.sizes[codec] = Math.max(1, sizers.get(codec).compressedSize(data, 0, block.length));
      }
    } finally {
      idleSizers.add(sizers);
    }
  }

  @Override
  public void close() {
    for (List<BlockSizer> sizers : idleSizers) {
      sizers.forEach(BlockSizer::close);
    }
  }
}
