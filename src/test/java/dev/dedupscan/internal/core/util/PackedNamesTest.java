package dev.dedupscan.internal.core.util;

import static org.assertj.core.api.Assertions.assertThat;

import dev.dedupscan.internal.core.model.VolumeNames;
import dev.dedupscan.internal.core.scratch.BitTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packed forms agree with plain lists and sets. */
class PackedNamesTest {
  @TempDir Path dir;

  @Test
  void namesComeBackWholeAndSortAsStringsDo() {
    Random random = new Random(1);
    List<String> pieces = List.of("/vms/", "a", "b", "\u00e9", "\ud83d\ude00", "\ud83d", "");
    VolumeNames numbered = new VolumeNames();
    Map<String, Integer> plain = new LinkedHashMap<>();
    for (int i = 0; i < 150_000; i++) {
      String name =
          random.ints(9, 0, pieces.size()).mapToObj(pieces::get).collect(Collectors.joining());
      plain.putIfAbsent(name, plain.size());
      assertThat(numbered.idOf(name)).isEqualTo(plain.get(name));
    }
    List<String> names = numbered.names();
    assertThat(names).hasSizeGreaterThan(70_000).isEqualTo(List.copyOf(plain.keySet()));
    assertThat(numbered.find("absent")).isEqualTo(-1);
    assertThat(Arrays.stream(PackedNames.sortedOrder(names)).mapToObj(names::get).toList())
        .isEqualTo(plain.keySet().stream().sorted().toList());
  }

  @Test
  void aBitTableKnowsWhatItHadAlready() throws IOException {
    Random random = new Random(2);
    BitSet[] plain = {new BitSet(), new BitSet()};
    try (BitTable table = new BitTable(() -> Files.createTempFile(dir, "bits", ""))) {
      for (int i = 0; i < 3000; i++) {
        int set = random.nextInt(2);
        int from = random.nextInt(200_000);
        int to = from + random.nextInt(200);
        assertThat(table.addAll(set, from, to)).isEqualTo(plain[set].get(from, to).cardinality());
        plain[set].set(from, to);
      }
    }
  }
}
