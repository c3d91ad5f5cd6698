package dev.dedupscan.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.testing.DiskFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Archives as other programs than plain tar and zip write them, and those that stay closed. */
class UnusualArchiveTest extends FolderTest {
  private static final String SCAN = "scan --open-archives ";

  private byte[] first;
  private byte[] second;

  @BeforeEach
  void makeTree() throws IOException {
    shell.assume("command -v tar zip zstd pixz");
    first = noise("tree/a", 70_000);
    second = noise("tree/b", 30_000);
  }

  private String pipe(String file) throws IOException {
    shell.run("mkfifo pipe; (exec cat " + file + " > pipe) > /dev/null 2>&1 &");
    return "./pipe";
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "tar -Ipixz -cf archive tree",
        "tar -cf archive tree; echo signed by someone >> archive",
        "tar -b 1 -cf archive tree; truncate -s +1m archive",
        "zip -qr a.zip tree; (printf PK00; cat a.zip) > archive",
        "zip -qr a.zip tree; (cat a.zip; echo signed) > archive",
        "ln -s a tree/link; ln -P tree/link tree/again; tar -cf archive tree"
      })
  void harmlessOdditiesAreNoError(String command) throws IOException {
    shell.run(command);
    assertThat(codes(json(SCAN + "./archive").assertCounts(first, second))).isEmpty();
    json(SCAN + pipe("archive")).assertCounts(first, second);
  }

  @Test
  void aSparsePaxMemberIsReadWhateverTheLengthOfItsFolder() throws IOException {
    shell.run(
        "for n in $(seq 70 100); do d=long/$(printf %${n}s | tr ' ' x); mkdir -p $d; truncate -s 64k $d/f; echo $n >> $d/f; done; tar -S -H pax -cf archive long");
    assertThat(json(SCAN + "./archive").result()).isEqualTo(json("scan ./long").result());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aDamagedZipDirectoryIsAnError(int entry) throws IOException {
    shell.run("zip -qr a.zip tree");
    long at =
        Long.parseLong(
            shell.run(
                "grep -obUaP 'PK\\x01\\x02' a.zip | tail -n "
                    + (3 - entry)
                    + " | head -n 1 | cut -d: -f1"));
    DiskFiles.write(dir.resolve("a.zip"), at, new byte[] {'Q'});
    assertThat(run(SCAN + "./a.zip").assertCode(3).out()).contains("its directory is damaged");
  }

  @Test
  void zipNamesAreUtf8WithoutTheFlagForIt() throws IOException {
    shell.run(
        "mkdir \"tree/$(printf 'B\\303\\274ro')\"; mv tree/b tree/B*; LC_ALL=C zip -qr a.zip tree");
    json(SCAN + "./a.zip --exclude Büro").assertCounts(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "; gzip < archive > packed; mv packed archive"})
  void onlyTheLastVersionOfANameCounts(String compress) throws IOException {
    shell.run("tar -cf archive tree; tar -rf archive tree/a tree/b");
    byte[] changed = noise("tree/a", 3 * MIB);
    shell.run("tar -rf archive ./tree/a" + compress);
    Outcome outcome = json(SCAN + "./archive").assertCounts(changed, second);
    assertThat(number(outcome, "input.files")).isEqualTo(2);
    assertThat(codes(outcome)).containsExactly("same-data-skipped");

    String resumable = SCAN + "./archive --checkpoint ./kept";
    assertThat(run(resumable + " --rate 2m --time-limit 500ms").code()).isEqualTo(ExitCode.STOPPED);
    json(resumable).assertCounts(changed, second);
  }

  @Test
  void aPipeCountsARepeatedNameOnce() throws IOException {
    shell.run("tar -cf archive tree; tar -rf archive tree/a");
    assertThat(codes(json(SCAN + pipe("archive")).assertCounts(first, second)))
        .containsExactly("same-data-skipped");
  }

  @Test
  void aReplacedVersionStaysIfAHardLinkKeepsIt() throws IOException {
    shell.run("ln tree/a tree/c; tar -cf archive tree; rm tree/a");
    byte[] changed = noise("tree/a", 20_000);
    shell.run("tar -rf archive tree/a");
    json(SCAN + "./archive").assertCounts(first, second, changed);
  }

  @Test
  void whatLiesInClosedArchivesIsSummed() throws IOException {
    shell.run("mkdir more; tar -Ipixz -cf more/a.tpxz tree; tar --lzma -cf more/b.tar.lzma tree");
    assertThat(number(json(SCAN + "./more"), "input.closedArchiveBytes"))
        .isEqualTo(Files.size(dir.resolve("more/b.tar.lzma")));
    shell.run(
        "mkdir closed; tar -cf layer.tar tree; tar -cf closed/saved.tar layer.tar tree/b; tar -cz tree | split -b 60k - closed/old.tar.gz.; (printf '7z\\274\\257\\047\\034'; cat tree/a) > closed/a.7z");
    Outcome outcome = json(SCAN + "./closed");
    assertThat(number(outcome, "input.closedArchiveBytes"))
        .isEqualTo(Long.parseLong(shell.run("cat layer.tar closed/old.* closed/a.7z | wc -c")));
    assertThat(codes(outcome)).contains("closed-archives");
    assertThat(codes(json("scan ./closed"))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"gzip,disk.img.gz", "zstd,disk.qcow2.zst", "xz -0,DISK.RAW.XZ"})
  void aCompressedDiskIsNamed(String compressor, String name) throws IOException {
    shell.run(compressor + " < tree/a > tree/" + name);
    assertThat(at(json("scan ./tree"), "warnings.0.message").getAsString()).contains(name);
  }

  @Test
  void anExcludeThatMatchedNothingIsNamed() throws IOException {
    shell.run("tar -cf archive tree");
    for (String input : List.of("./tree", "./archive")) {
      Outcome outcome =
          json(SCAN + input + " --exclude b --exclude *.{a,b} --exclude ?").assertCounts();
      assertThat(at(outcome, "warnings").toString())
          .containsOnlyOnce("matched nothing")
          .contains("*.{a,b}");
    }
  }

  @Test
  void aHardLinkThatIsReplacedTooKeepsNothing() throws IOException {
    shell.run("ln tree/a tree/c; tar -cf archive tree; tar -rf archive tree");
    json(SCAN + "./archive").assertCounts(first, second);
  }
}
