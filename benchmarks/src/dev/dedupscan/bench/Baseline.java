package dev.dedupscan.bench;

import dev.dedupscan.internal.core.block.BlockList;
import dev.dedupscan.internal.core.block.Digest;
import dev.dedupscan.internal.core.block.Fingerprinter;
import dev.dedupscan.internal.source.content.Zeros;
import dev.dedupscan.internal.source.storage.Storage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * A lower bound: the least work that gives a scan's two main figures for one file. Each core reads
 * into its own buffer, hashes with the same code as a scan, and compresses a 4 KiB block at first
 * sight. Its index is a flat array of 64-bit keys, sized in advance, and it has no options and no
 * report.
 */
public final class Baseline extends Thread {
  private static final int BLOCK = 4096;
  private static final int STRIPE = 64 * BLOCK;

  private final FileChannel file;
  private final AtomicLong cursor;
  private final AtomicLongArray seen;
  private long distinct;
  private long stored;

  private Baseline(FileChannel file, AtomicLong cursor, AtomicLongArray seen) {
    this.seen = seen;
    this.file = file;
    this.cursor = cursor;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (FileChannel file = FileChannel.open(Path.of(args[0]))) {
      AtomicLong cursor = new AtomicLong();
      AtomicLongArray seen = new AtomicLongArray(Math.toIntExact(file.size() / BLOCK * 3 / 2 + 2));
      Baseline[] threads = new Baseline[Runtime.getRuntime().availableProcessors()];
      for (int i = 0; i < threads.length; i++) {
        threads[i] = new Baseline(file, cursor, seen);
        threads[i].start();
      }
      long distinct = 0;
      long stored = 0;
      for (Baseline thread : threads) {
        thread.join();
        distinct += thread.distinct;
        stored += thread.stored;
      }
      System.out.println("uniqueBlocks " + distinct + " uniqueCompressedBytes " + stored);
    }
  }

  @Override
  public void run() {
    try {
      measure(Digest.SHA1.newFingerprinter(), LZ4Factory.nativeInstance().fastCompressor());
    } catch (IOException e) {
      System.err.println(e);
      System.exit(1);
    }
  }

  private void measure(Fingerprinter sha1, LZ4Compressor lz4) throws IOException {
    ByteBuffer stripe = Storage.alignedBuffer(STRIPE).slice(0, STRIPE);
    ByteBuffer out = ByteBuffer.allocateDirect(lz4.maxCompressedLength(BLOCK));
    BlockList blocks = new BlockList(STRIPE / BLOCK);
    while (file.read(stripe.clear(), cursor.getAndAdd(STRIPE)) > 0) {
      blocks.count = 0;
      for (int at = 0; at < stripe.position(); at += BLOCK) {
        int length = Math.min(BLOCK, stripe.position() - at);
        if (!Zeros.all(stripe, at, length)) {
          blocks.add(at, length);
        }
      }
      sha1.hash(stripe, blocks);
      for (int i = 0; i < blocks.count; i++) {
        if (isNew(blocks.highs[i] | 1)) {
          distinct++;
          int length = blocks.lengths[i];
          stored +=
              Math.min(
                  length, lz4.compress(stripe, blocks.offsets[i], length, out, 0, out.capacity()));
        }
      }
    }
  }

  private boolean isNew(long key) {
    for (int slot = (int) ((key >>> 32) * seen.length() >>> 32);
        ;
        slot = (slot + 1) % seen.length()) {
      long held = seen.compareAndExchange(slot, 0, key);
      if (held == 0 || held == key) {
        return held == 0;
      }
    }
  }
}
