package dev.dedupscan.internal.store.checkpoint;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.findings.Findings;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Omission;
import dev.dedupscan.internal.core.model.FigureSettings;
import dev.dedupscan.internal.store.format.Manifest;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalTest {
  @TempDir Path dir;

  @Test
  void inAJournalOfTheFirstReleaseAnyUnknownHardLinkMayBeASecondName() throws IOException {
    long known = 7;
    byte[] record =
        ByteBuffer.allocate(40)
            .putLong(known)
            .putLong(8)
            .putLong(9)
            .putLong(0)
            .putLong(Long.MAX_VALUE)
            .array();
    CRC32C crc = new CRC32C();
    crc.update(record);
    FileChannel file = FileChannel.open(Files.write(dir.resolve("journal"), record), READ, WRITE);
    try (Journal journal =
        new Journal(
            "journal",
            file,
            new Manifest(
                new FigureSettings(Map.of()),
                List.of(),
                Set.of(Omission.HARD_LINKS),
                null,
                new Findings(),
                List.of(),
                new Manifest.JournalMark(1, crc.getValue()),
                null,
                0,
                List.of()),
            () -> dir.resolve("scratch"),
            0)) {
      assertThat(journal.wasReadUnderOtherName(known + 1, withLinks(2))).isTrue();
      assertThat(journal.wasReadUnderOtherName(known, withLinks(2))).isFalse();
      assertThat(journal.wasReadUnderOtherName(known + 1, withLinks(1))).isFalse();
    }
  }

  private static FileInfo withLinks(int links) {
    return new FileInfo(FileInfo.Type.FILE, 1, 1, 0, links, new FileInfo.Identity(1, 2));
  }
}
