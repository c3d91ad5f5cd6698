package dev.dedupscan.internal.engine;

import dev.dedupscan.internal.block.Fingerprinter;
import dev.dedupscan.internal.findings.Findings;
import dev.dedupscan.internal.index.SpillingIndex;
import dev.dedupscan.internal.model.ScanPlan;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** What one core needs to count batches: a digest, and codecs for every cut. */
final class Worker implements AutoCloseable {
  private final List<CutWorker> cuts = new ArrayList<>();
  private final ScanPlan plan;
  private final RangeLayout layout;
  private final SpillingIndex index;
  private final long seed;

  private final Findings findings;
  private final ReadProgress progress;

  Worker(
      ScanPlan plan,
      RangeLayout layout,
      SpillingIndex index,
      Findings findings,
      ReadProgress progress,
      long seed) {
    this.plan = plan;
    this.layout = layout;
    this.index = index;
    this.seed = seed;
    this.findings = findings;
    this.progress = progress;
  }

  /** Codecs are loaded here, since that takes time and may fail. */
  private void open() throws IOException {
    Fingerprinter fingerprinter = plan.digest().newFingerprinter();
    for (int cut = 0; cut < plan.cuts().size(); cut++) {
      cuts.add(new CutWorker(plan, cut, layout, fingerprinter, index, progress, seed));
    }
  }

  void process(Batch batch) throws IOException {
    if (cuts.isEmpty()) {
      open();
    }
    int files = 0;
    for (int i = 0; i < batch.count(); i++) {
      Batch.Range range = batch.range(i);
      if (range.kind == Batch.Kind.LOST || range.kind == Batch.Kind.UNREAD) {
        progress.missed(range.missed(range.kind == Batch.Kind.LOST));
        continue;
      }
      files += range.opensFile && !range.alias ? 1 : 0;
      if (range.found != null) {
        range.found.accept(findings);
      }
    }
    for (int i = 0; i < cuts.size(); i++) {
      cuts.get(i).process(batch, batch.data());
    }
    findings.count(files, cuts.get(0).countedBytes, cuts.get(0).lostBytes);
  }

  /** Gives the index the sums that are kept from batch to batch. */
  void flush() throws IOException {
    for (CutWorker cut : cuts) {
      cut.flushSums();
    }
  }

  @Override
  public void close() {
    cuts.forEach(CutWorker::close);
  }
}
