package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Saved scans that have read the same files are not joined unasked. */
class OverlapTest extends FolderTest {
  @BeforeEach
  void scanATreeWithOneLargeFile() throws IOException {
    noise("tree/vm/disk", 4 * MIB);
    shell.run("mkdir tree/small; for i in $(seq 2000); do echo $i > tree/small/$i; done");
    json("scan ./tree --save ./all.dds");
  }

  private void assertRefusedBesideTheTree(String arguments) {
    json("scan --save ./part.dds " + arguments);
    run("report ./all.dds ./part.dds").assertRefused(1, "all.dds", "part.dds", "--allow-overlap");
    run("merge -o ./merged.dds ./part.dds ./all.dds").assertRefused(1, "--allow-overlap");
    assertThat(dir.resolve("merged.dds")).doesNotExist();
    assertThat(codes(json("report --allow-overlap ./all.dds ./part.dds")))
        .contains("same-data-merged");
    assertThat(codes(json("diff ./all.dds ./part.dds"))).doesNotContain("same-data-merged");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "./tree",
        "./tree/vm",
        "./tree/small/7",
        "./tree --min-size 1m",
        "./tree/vm --label other"
      })
  void anyPartOfAScanIsRefusedBesideIt(String arguments) {
    assertRefusedBesideTheTree(arguments);
  }

  @Test
  void aFileIsKnownAfterItWasChanged() throws IOException {
    shell.run("echo more >> tree/vm/disk");
    assertRefusedBesideTheTree("./tree/vm");
  }

  @Test
  void aFileIsKnownAfterItWasMoved() throws IOException {
    shell.run("mv tree/vm elsewhere");
    assertRefusedBesideTheTree("./elsewhere");
  }

  @Test
  void copiesAndPartsThatDoNotOverlapAreJoined() throws IOException {
    shell.run("cp -a tree/vm copy");
    json("scan ./copy --save ./copy.dds");
    assertThat(codes(json("report ./all.dds ./copy.dds"))).isEmpty();
    json("scan ./tree --exclude vm --save ./rest.dds");
    json("scan ./tree/vm --save ./vm.dds");
    assertThat(json("report ./rest.dds ./vm.dds").result())
        .isEqualTo(json("report ./all.dds").result());
  }

  @Test
  void aMergedScanRemembersItsFiles() throws IOException {
    noise("other/file", 5000);
    json("scan ./other --save ./other.dds");
    run("merge -o ./merged.dds ./other.dds ./all.dds").assertCode(0);
    json("scan ./tree/vm --save ./vm.dds");
    run("report ./merged.dds ./vm.dds").assertRefused(1, "--allow-overlap");
  }

  @Test
  void aSnapshotFolderThatWasSkippedIsNoPartOfTheScan() throws IOException {
    noise("tree/.snapshot/old/file", 5000);
    json("scan ./tree --save ./all.dds");
    json("scan ./tree/.snapshot/old --save ./old.dds");
    assertThat(codes(json("report ./all.dds ./old.dds"))).doesNotContain("same-data-merged");
  }
}
