package dev.dedupscan.internal.run.engine;

import dev.dedupscan.internal.core.block.Chunking;
import dev.dedupscan.internal.core.block.Fingerprinter;
import dev.dedupscan.internal.core.catalog.Cataloguer;
import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.index.SpillingIndex;
import dev.dedupscan.internal.core.input.ReadProgress;
import dev.dedupscan.internal.core.input.View;
import dev.dedupscan.internal.core.model.RangeLayout;
import dev.dedupscan.internal.core.model.Recording;
import dev.dedupscan.internal.core.util.BufferPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** What one core needs to count batches: a digest, and a cutter with codecs for every cut. */
final class Worker implements AutoCloseable {
  private final Shared scan;
  private final List<Cutter> cutters = new ArrayList<>();
  private final List<ChunkCutter> chunkCutters = new ArrayList<>();

  /**
   * What all the workers of an engine have in common.
   *
   * @param seed varies the sample of positions from host to host
   * @param chunkBuffers for each cut, the buffers of chunks that span ranges
   */
  record Shared(
      Recording recording,
      RangeLayout layout,
      SpillingIndex index,
      Findings findings,
      ReadProgress progress,
      Cataloguer catalog,
      long seed,
      OrderSampler.Level orderLevel,
      List<BufferPool<ByteBuffer>> chunkBuffers) {
    Shared(
        Recording recording,
        RangeLayout layout,
        SpillingIndex index,
        Findings findings,
        ReadProgress progress,
        Cataloguer catalog,
        long seed) {
      this(
          recording,
          layout,
          index,
          findings,
          progress,
          catalog,
          seed,
          new OrderSampler.Level(recording.catalog()),
          recording.cuts().stream()
              .map(cut -> new BufferPool<>(() -> ByteBuffer.allocateDirect(cut.blockSize())))
              .toList());
    }
  }

  Worker(Shared scan) {
    this.scan = scan;
  }

  /** Codecs are loaded here, since that takes time and may fail. */
  private void open() throws IOException {
    Fingerprinter fingerprinter = scan.recording.digest().newFingerprinter();
    for (int cut = 0; cut < scan.recording.cuts().size(); cut++) {
      BlockCounter counter = new BlockCounter(scan, cut, fingerprinter);
      Chunking chunking = scan.recording.cuts().get(cut).chunking();
      Cutter cutter;
      if (chunking instanceof Chunking.ByContent content) {
        cutter = new ContentCutter(scan, cut, counter, content);
      } else if (chunking instanceof Chunking.AtHoles holes) {
        cutter = new HoleCutter(scan, cut, counter, holes);
      } else {
        cutter = new FixedCutter(scan, cut, counter);
      }
      cutters.add(cutter);
      if (cutter instanceof ChunkCutter inOrder) {
        chunkCutters.add(inOrder);
      }
    }
  }

  void process(Batch batch) throws IOException {
    if (cutters.isEmpty()) {
      open();
    }
    Cutter first = cutters.get(0);
    Cutter last = cutters.get(cutters.size() - 1);
    last.countedBytes = 0;
    first.countedBytes = 0;
    first.lostBytes = 0;
    int files = 0;
    for (int i = 0; i < batch.count(); i++) {
      files += noteFindings(batch.range(i)) ? 1 : 0;
    }
    if (!chunkCutters.isEmpty()) {
      findChunks(batch);
    }
    for (int i = 0; i < cutters.size(); i++) {
      cutters.get(i).count(batch);
    }
    for (int i = 0; i < batch.count() && scan.recording.catalog(); i++) {
      Batch.Range range = batch.range(i);
      scan.catalog.count(range.volume, range.counted, range.digestHigh, range.digestLow);
    }
    scan.findings.count(files, first.countedBytes, first.lostBytes);
    if (last.cut.ownBytes() != first.cut.ownBytes()) {
      scan.findings.add(new Findings.Surplus(0, last.countedBytes - first.countedBytes));
    }
  }

  /** Returns whether the range counts as a file. */
  private boolean noteFindings(Batch.Range range) throws IOException {
    if (range.leadIn) {
      return false;
    }
    if (range.kind == Batch.Kind.LOST || range.kind == Batch.Kind.UNREAD) {
      scan.progress.missed(range.missed(range.kind == Batch.Kind.LOST));
      return false;
    }
    if (range.found != null) {
      range.found.accept(scan.findings);
    }
    if (range.view == View.OWN_BYTES) {
      return false;
    }
    // The size of a stream is known only at its end.
    if (!range.alias && (range.queued == null ? range.endsInput() : range.opensFile)) {
      scan.findings.fileOfSize(range.inputSize);
    }
    return range.opensFile && !range.alias;
  }

  /** All cuts find their boundaries before any compresses, since the next range waits for that. */
  private void findChunks(Batch batch) throws IOException {
    for (int i = 0; i < batch.count(); i++) {
      Batch.Range range = batch.range(i);
      ChunkSequence sequence = range.sequence;
      for (int cut = 0; sequence != null && cut < chunkCutters.size(); cut++) {
        if (range.kind == Batch.Kind.BYTES
            && sequence.chunks[chunkCutters.get(cut).number] != null) {
          chunkCutters.get(cut).prepare(range, batch.data());
        }
      }
      if (sequence != null && sequence.awaitTurn(range.ticket)) {
        takeTurn(range, sequence, batch.data());
        sequence.pass(range.ticket);
      }
    }
  }

  private void takeTurn(Batch.Range range, ChunkSequence sequence, ByteBuffer data)
      throws IOException {
    if (range.kind == Batch.Kind.UNREAD || range.kind == Batch.Kind.LOST && range.leadIn) {
      sequence.block(range, range.kind, scan.progress);
    }
    for (int cut = 0; cut < chunkCutters.size(); cut++) {
      OpenChunk chunk = sequence.chunks[chunkCutters.get(cut).number];
      if (chunk != null) {
        chunkCutters.get(cut).take(range, data, chunk);
      }
    }
  }

  /** Gives the index the sums that are kept from batch to batch. */
  void flush() throws IOException {
    for (Cutter cutter : cutters) {
      cutter.counter.flush(scan.findings);
    }
  }

  @Override
  public void close() {
    cutters.forEach(cutter -> cutter.counter.close());
  }
}
