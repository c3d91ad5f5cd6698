package dev.dedupscan.internal.core.findings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.report.InputSummary;
import java.util.List;
import org.junit.jupiter.api.Test;

class FindingsTest {
  @Test
  void notesOfOneKindPushOutNoOtherAndWarningsComeFirst() {
    Findings findings = new Findings();
    for (int i = 0; i < 150; i++) {
      findings.note(NoteKind.DELETED_DATA, "disk %s", i);
    }
    Findings other = new Findings();
    other.note(NoteKind.SAME_DATA_MERGED, "100% the %s same");
    assertThat(findings.add(other).summary().notes())
        .hasSize(101)
        .startsWith("100% the %s same", "disk 0");
  }

  @Test
  void rangesOfOneFileCountOnceAndFilesOfTwoHostsTwice() {
    Findings cluster = new Findings();
    for (boolean laterRange : List.of(true, false, true)) {
      Findings task = new Findings();
      task.error("/a", "Input/output error", 10, laterRange);
      cluster.add(task);
    }
    assertThat(cluster.summary().errorCount()).isOne();
    assertThat(cluster.summary().unreadableBytes()).isEqualTo(30);

    Findings saved = Findings.of(cluster.summary(), new Notes());
    assertThat(new Findings().add(saved).add(saved).summary().errors()).hasSize(2);
  }

  @Test
  void errorsPastTheListAreStillCounted() {
    Findings findings = new Findings();
    for (int i = 0; i < 250; i++) {
      findings.error("/" + i, "Permission denied", 0);
    }
    InputSummary twice = new Findings().add(findings).add(findings).summary();
    assertThat(twice.errorCount()).isEqualTo(500);
    assertThat(twice.errors()).hasSize(100);
  }
}
