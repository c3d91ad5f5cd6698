package dev.dedupscan.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.security.DigestException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import net.jpountz.lz4.LZ4Compressor;
import net.jpountz.lz4.LZ4Factory;

/**
 * What a scan would cost with no index and no report: on every core, reads one file and gives each
 * non-zero 4 KiB block to the JDK's SHA-1 and to LZ4.
 */
public final class Baseline extends Thread {
  private static final int BLOCK = 4096;
  private static final int STRIPE = 64 * BLOCK;

  private final FileChannel file;
  private final AtomicLong cursor;
  private long stored;

  private Baseline(FileChannel file, AtomicLong cursor) {
    this.file = file;
    this.cursor = cursor;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    try (FileChannel file = FileChannel.open(Path.of(args[0]))) {
      AtomicLong cursor = new AtomicLong();
      Baseline[] threads = new Baseline[Runtime.getRuntime().availableProcessors()];
      for (int i = 0; i < threads.length; i++) {
        threads[i] = new Baseline(file, cursor);
        threads[i].start();
      }
      long stored = 0;
      for (Baseline thread : threads) {
        thread.join();
        stored += thread.stored;
      }
      System.out.println(stored);
    }
  }

  @Override
  public void run() {
    try {
      measure(MessageDigest.getInstance("SHA-1"), LZ4Factory.nativeInstance().fastCompressor());
    } catch (IOException | DigestException | NoSuchAlgorithmException e) {
      System.err.println(e);
      System.exit(1);
    }
  }

  private void measure(MessageDigest digest, LZ4Compressor compressor)
      throws IOException, DigestException {
    byte[] stripe = new byte[STRIPE];
    byte[] blank = new byte[BLOCK];
    byte[] scratch = new byte[compressor.maxCompressedLength(BLOCK)];
    ByteBuffer window = ByteBuffer.wrap(stripe);
    while (file.read(window.clear(), cursor.getAndAdd(STRIPE)) > 0) {
      for (int from = 0; from < window.position(); from += BLOCK) {
        int size = Math.min(BLOCK, window.position() - from);
        if (Arrays.mismatch(stripe, from, from + size, blank, 0, size) >= 0) {
          digest.update(stripe, from, size);
          digest.digest(scratch, 0, digest.getDigestLength());
          stored += Math.min(size, compressor.compress(stripe, from, size, scratch, 0));
        }
      }
    }
  }
}
