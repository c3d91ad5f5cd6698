package dev.dedupscan.internal.source.archive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.hash.Hashing;
import com.google.common.primitives.Bytes;
import dev.dedupscan.testing.TestData;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A zip in a pipe is whole or cut off, wherever its members lie among the reader's buffers. */
class StreamedZipTest {
  private static byte[] zip(int method, List<byte[]> members) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (int number = 0; number < members.size(); number++) {
        byte[] data = members.get(number);
        ZipEntry entry = new ZipEntry("member" + number);
        entry.setMethod(method);
        if (method == ZipEntry.STORED) {
          entry.setSize(data.length);
          entry.setCrc(Hashing.crc32().hashBytes(data).padToLong());
        }
        zip.putNextEntry(entry);
        zip.write(data);
      }
    }
    return bytes.toByteArray();
  }

  private static List<byte[]> unzip(byte[] zip) throws IOException {
    List<byte[]> members = new ArrayList<>();
    try (ZipMembers source = ZipMembers.ofStream(new ByteArrayInputStream(zip), 0)) {
      for (Member member = source.next(); member != null; member = source.next()) {
        member
            .data()
            .copyTo(
                new Member.Output() {
                  @Override
                  public long copy(InputStream from, long most) throws IOException {
                    members.add(from.readAllBytes());
                    return members.get(members.size() - 1).length;
                  }

                  @Override
                  public void hole(long bytes) {
                    throw new AssertionError("A zip has no holes.");
                  }
                });
      }
    }
    return members;
  }

  @ParameterizedTest
  @ValueSource(ints = {ZipEntry.STORED, ZipEntry.DEFLATED})
  void aWholeZipOfAnyLengthGivesAllItsMembers(int method) throws IOException {
    for (int length = 0; length < 1100; length++) {
      for (int last : new int[] {0, 4, 300}) {
        List<byte[]> members =
            List.of(TestData.noise(1, length), TestData.noise(2, 4), TestData.noise(3, last));

        assertThat(unzip(zip(method, members)))
            .as("%d and %d bytes", length, last)
            .containsExactlyElementsOf(members);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {ZipEntry.STORED, ZipEntry.DEFLATED})
  void aZipThatIsCutAnywhereIsAnError(int method) throws IOException {
    byte[] zip = zip(method, List.of(TestData.noise(1, 700), new byte[0], TestData.noise(2, 9)));
    for (int length = 4; length < zip.length; length++) {
      byte[] cut = Arrays.copyOf(zip, length);

      assertThatThrownBy(() -> unzip(cut), "%d bytes", length).hasMessageContaining("cut off");
    }
  }

  @Test
  void aSecondZipWithinTheReadAheadIsNoticed() throws IOException {
    byte[] zip = zip(ZipEntry.DEFLATED, List.of(new byte[5]));

    assertThatThrownBy(() -> unzip(Bytes.concat(zip, zip)))
        .hasMessageContaining("more follows the end");
  }
}
