package dev.dedupscan.internal.figures.targets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SweepTest {
  @Test
  void makesEachCombinationOnce() {
    assertThat(Sweep.parse("ZFS: recordsize = 16k / 1M; dedup compression=lz4/zstd/zstd-3"))
        .extracting(Target::name)
        .containsExactly(
            "ZFS:recordsize=16k,dedup=on,compression=lz4",
            "ZFS:recordsize=16k,dedup=on,compression=zstd",
            "ZFS:recordsize=1M,dedup=on,compression=lz4",
            "ZFS:recordsize=1M,dedup=on,compression=zstd");
    assertThat(Sweep.parse("btrfs:compress-force=zstd:1/zlib:3"))
        .extracting(target -> target.parameters().get("compress-force"))
        .containsExactly("zstd:1", "zlib:3");
  }

  @Test
  void theSlashesOfAPathMakeNoSweep(@TempDir Path folder) throws IOException {
    Path file = Files.createDirectories(folder.resolve("a:b=c/d")).resolve("array.toml");
    Files.writeString(file, "block-size = '4k'");
    assertThat(Sweep.parse(file.toString())).extracting(Target::name).containsExactly("" + file);
    assertThat(Sweep.parse(file + ":dedup=on/off"))
        .extracting(Target::name)
        .containsExactly(file + ":dedup=on", file + ":dedup=off");
  }

  @Test
  void refusesAGapAndTooManyCombinations() {
    assertThatThrownBy(() -> Sweep.parse("zfs:recordsize=16k/"))
        .hasMessageContaining("recordsize cannot be ''");
    assertThatThrownBy(() -> Sweep.parse("zfs:" + "ashift=9/12,".repeat(100)))
        .hasMessageContaining("limit of 64");
  }
}
