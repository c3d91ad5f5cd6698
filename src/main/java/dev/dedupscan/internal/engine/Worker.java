package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.block.Fingerprinter;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What one compute thread owns: a copy of the batch, a digest, and codecs for every cut. */
final class Worker implements AutoCloseable {
  private final List<CutWorker> cuts = new ArrayList<>();

  /** The JDK's digests read only heap arrays at full speed, so all cuts share one copy. */
  private final byte[] data;

  private final Findings findings;
  private final ReadProgress progress;

  Worker(
      ScanPlan plan,
      RangeLayout layout,
      SpillingIndex index,
      Findings findings,
      ReadProgress progress,
      long seed)
      throws IOException {
    this.findings = findings;
    this.progress = progress;
    data = new byte[layout.bufferBytes()];
    Fingerprinter fingerprinter = plan.digest().newFingerprinter();
    for (int cut = 0; cut < plan.cuts().size(); cut++) {
      cuts.add(new CutWorker(plan, cut, layout, fingerprinter, index, progress, seed));
    }
  }

  void process(Batch batch) throws IOException {
    int files = 0;
    for (int i = 0; i < batch.count(); i++) {
      Batch.Range range = batch.range(i);
      if (range.kind == Batch.Kind.LOST || range.kind == Batch.Kind.UNREAD) {
        progress.missed(range.missed(range.kind == Batch.Kind.LOST));
        continue;
      }
      files += range.opensFile && !range.alias ? 1 : 0;
      if (range.kind == Batch.Kind.BYTES && range.end > range.start) {
        batch.copyTo(data, range);
      }
    }
    for (int i = 0; i < cuts.size(); i++) {
      cuts.get(i).process(batch, data);
    }
    findings.count(files, cuts.get(0).countedBytes, cuts.get(0).lostBytes);
  }

  @Override
  public void close() {
    cuts.forEach(CutWorker::close);
  }
}
