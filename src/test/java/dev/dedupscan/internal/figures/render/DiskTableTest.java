package dev.dedupscan.internal.figures.render;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.dedupscan.internal.core.findings.FoundDisk;
import dev.dedupscan.internal.core.findings.FoundFileSystem;
import dev.dedupscan.internal.core.util.PlainText;
import dev.dedupscan.report.DiskSummary;
import java.util.List;
import org.junit.jupiter.api.Test;

class DiskTableTest {
  private static DiskSummary disk(String path, long deleted, boolean approximate) {
    return new FoundDisk(
        0,
        path,
        List.of(new FoundFileSystem("vg/\033[2J", "xfs", 4096, 2048L, deleted, approximate, null)));
  }

  @Test
  void theMostDeletedDataComesFirstAndNamesStayText() {
    DiskTable disks =
        DiskTable.of(List.of(disk("a", 1, false), disk("b\n", 1024, true), disk("c", 2, false)), 2);
    assertThat(disks.table().rows())
        .extracting(row -> row.label() + " " + Iterables.getLast(row.cells()).text())
        .containsExactly(
            PlainText.of("b\n") + " ",
            PlainText.of("  vg/\033[2J") + " *1.00 KiB",
            "c ",
            PlainText.of("  vg/\033[2J") + " 2 B")
        .noneMatch(line -> line.contains("\n") || line.contains("\033"));
    assertThat(disks.footnote()).contains("1 more file system;", "* Approximate");
  }
}
