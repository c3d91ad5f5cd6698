package dev.dedupscan.internal.compscan;

import com.google.common.hash.Hashing;
import dev.dedupscan.internal.core.block.Block;
import dev.dedupscan.internal.core.block.BlockKind;
import dev.dedupscan.internal.core.index.EntryCursor;
import dev.dedupscan.internal.core.index.EntryShape;
import dev.dedupscan.internal.core.index.EntrySource;
import dev.dedupscan.internal.core.model.BlockReader;
import dev.dedupscan.internal.core.model.Recording;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;

/** Lists each fingerprint with its count or, where files are counted apart, its count in each. */
public final class HashListing {
  private static final HexFormat HEX = HexFormat.of();
  private static final int FINGERPRINT_BYTES = 12;

  private final Writer out;
  private final boolean perFile;

  private HashListing(OutputStream out, boolean perFile) {
    this.out = new BufferedWriter(new OutputStreamWriter(out, StandardCharsets.UTF_8));
    this.perFile = perFile;
  }

  public static void print(
      CompScanRun run,
      Recording recording,
      EntrySource entries,
      OutputStream out,
      BooleanSupplier stopped)
      throws IOException {
    HashListing listing = new HashListing(out, run.mode().perFile());
    for (int cut = 0; cut < run.blockSizes().size(); cut++) {
      int blockSize = run.blockSizes().get(cut);
      listing.line("Hashes for block size " + blockSize + ":");
      SortedMap<Integer, Long> zeros = new TreeMap<>();
      for (int shard = 0; shard < EntryShape.SHARDS; shard++) {
        if (stopped.getAsBoolean()) {
          throw new CancellationException();
        }
        try (EntryCursor cursor = entries.open(recording.blockStream(cut).number(), shard)) {
          listing.list(new BlockReader(cursor, recording.blockStream(cut)), zeros);
        }
      }
      String zeroHash = hashOfZeros(blockSize);
      for (long references : zeros.values()) {
        listing.line(zeroHash + " -> " + references);
      }
      listing.line("");
    }
    listing.out.flush();
  }

  private void list(BlockReader blocks, Map<Integer, Long> zeros) throws IOException {
    Block block = blocks.block;
    while (blocks.next()) {
      for (int i = 0; blocks.tally() == null && i < Math.max(1, block.volumeCount); i++) {
        long references = perFile ? block.volumeReferences[i] : block.references;
        if (block.kind == BlockKind.DATA) {
          line(HEX.toHexDigits(blocks.high) + HEX.toHexDigits(blocks.low) + " -> " + references);
        } else {
          zeros.merge(perFile ? block.volumes[i] : 0, references, Long::sum);
        }
      }
    }
  }

  /** The index has no digest for empty blocks, so it is computed here. */
  @SuppressWarnings("deprecation") // SHA-1 is what CompScan shows.
  private static String hashOfZeros(int blockSize) {
    return HEX.formatHex(
        Hashing.sha1().hashBytes(new byte[blockSize]).asBytes(), 0, FINGERPRINT_BYTES);
  }

  private void line(String text) throws IOException {
    out.write(text);
    out.write(System.lineSeparator());
  }
}
