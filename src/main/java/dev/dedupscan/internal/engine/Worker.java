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
  private final Findings findings;

  /** The JDK's digests read only heap arrays at full speed, so all cuts share one copy. */
  private final byte[] data;

  Worker(ScanPlan plan, RangeLayout layout, SpillingIndex index, Findings findings, long seed)
      throws IOException {
    this.findings = findings;
    this.data = new byte[layout.bufferBytes()];
    Fingerprinter fingerprinter = plan.digest().newFingerprinter();
    for (int cut = 0; cut < plan.cuts().size(); cut++) {
      cuts.add(new CutWorker(plan, cut, layout, fingerprinter, index, seed));
    }
  }

  void process(Batch batch) throws IOException {
    int files = 0;
    for (int i = 0; i < batch.count(); i++) {
      BufferedRange range = batch.range(i);
      files += range.opensFile && !range.alias ? 1 : 0;
      if (!range.allHole && range.end > range.start) {
        batch.buffer().get(range.at, data, range.at, (int) (range.end - range.start));
      }
    }
    for (int i = 0; i < cuts.size(); i++) {
      cuts.get(i).process(batch, data);
    }
    findings.count(files, cuts.get(0).countedBytes, cuts.get(0).lostBytes);
  }

  @Override
  public void close() {
    for (CutWorker cut : cuts) {
      cut.close();
    }
  }
}
