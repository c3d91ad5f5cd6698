package dev.dedupscan.internal.run.session;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.dedupscan.internal.core.input.FileInfo;
import dev.dedupscan.internal.core.input.Location;
import dev.dedupscan.internal.core.model.Budget;
import dev.dedupscan.internal.core.settings.Options;
import dev.dedupscan.internal.core.settings.VolumeMode;
import dev.dedupscan.internal.core.settings.VolumeRule;
import dev.dedupscan.testing.FaultyStorage;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slow storage is used from several threads at once, and is asked no more than need be. */
class SideBySideTest extends StorageTest {
  private static void meet(CountDownLatch all) throws IOException {
    all.countDown();
    await(all);
  }

  private static void await(CountDownLatch all) throws IOException {
    if (!Uninterruptibles.awaitUninterruptibly(all, Duration.ofSeconds(30))) {
      throw FaultyStorage.error(FaultyStorage.LASTING);
    }
  }

  private void mountShares(int count, int fileBytes) throws IOException {
    Map<Long, Long> deviceOfInode = new HashMap<>();
    List<String> mounts = new ArrayList<>();
    for (int share = 0; share < count; share++) {
      Path file = write(share + "/file", fileBytes);
      for (Path path : List.of(file, file.getParent())) {
        deviceOfInode.put((Long) Files.getAttribute(path, "unix:ino"), 50L + share);
      }
      mounts.add("/ %s nfs4 server:/%d rw".formatted(file.getParent(), share));
    }
    storage.mount(mounts.toArray(String[]::new));
    storage.shown =
        info -> {
          long inode = info.identity().inode();
          return info.withIdentity(
              new FileInfo.Identity(deviceOfInode.getOrDefault(inode, 1L), inode));
        };
  }

  @Test
  void aHungDeviceLeavesTheOthersARead() throws IOException {
    mountShares(2, 20 * MIB);
    CountDownLatch hanging = new CountDownLatch(Budget.DEFAULT_READERS);
    CountDownLatch otherEnded = new CountDownLatch(1);
    storage.beforeRead =
        (name, from, to) -> {
          if (name.endsWith("0/file") && from >= MIB && from < 19 * MIB) {
            hanging.countDown();
            await(otherEnded);

          } else if (name.endsWith("1/file") && from == 18 * MIB) {
            await(hanging);
            otherEnded.countDown();
          }
        };
    assertWhole(run());
  }

  @Test
  void aFileThatTwoVolumesReachGoesToTheTotalsFirst() throws IOException {
    options.set(Options.VOLUMES, VolumeRule.of(VolumeMode.ARGUMENTS));
    for (int i = 0; i < 30; i++) {
      write("warm/" + i, 10);
    }
    options.paths.add(0, Location.of(Files.move(data.resolve("warm"), dir.resolve("warm"))));
    options.paths.add(Location.of(Files.createDirectory(data.resolve("vms"))));
    options.paths.add(Location.of(Files.createDirectory(data.resolve("vms/inner"))));
    for (int i = 0; i < 3; i++) {
      Files.writeString(
          data.resolve("vms/inner/" + i + ".vmdk"), "# Disk DescriptorFile\nRW 8 ZERO\n");
      contents.add(new byte[4096]);
    }
    // The very first look at a disk is held up until the other volumes have looked at them all.
    AtomicBoolean first = new AtomicBoolean(true);
    CountDownLatch otherLooks = new CountDownLatch(6);
    storage.beforeStat =
        name -> {
          clock.advance(Duration.ofMillis(3));
          if (name.endsWith(".vmdk") && first.getAndSet(false)) {
            await(otherLooks);
          } else if (name.endsWith(".vmdk")) {
            otherLooks.countDown();
          }
        };
    assertWhole(run());
  }

  @Test
  void devicesAreReadAtOnceAndEachInOneSequence() throws IOException {
    mountShares(4, 5 * MIB + 1);
    options.set(Options.THREADS, 1);
    options.set(Options.READERS, 1);
    options.set(Options.MEMORY, 1L << 30);
    CountDownLatch allBegun = new CountDownLatch(4);
    Map<String, List<Long>> offsets = new ConcurrentHashMap<>();
    storage.beforeRead =
        (name, from, to) -> {
          offsets.computeIfAbsent(name, key -> new CopyOnWriteArrayList<>()).add(from);
          if (from == 2 * MIB) {
            meet(allBegun);
          }
        };

    assertWhole(run());
    assertThat(allBegun.getCount()).isZero();
    assertThat(offsets.values()).hasSize(4).allSatisfy(each -> assertThat(each).isSorted());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 20})
  void aSlowTreeIsWalkedByAsManyThreadsAsReaders(int folders) throws IOException {
    for (int i = 0; i < 200; i++) {
      Path file = write(i % folders + "/file" + i, 100 + i);
      Files.createLink(data.resolve((i + 1) % folders + "-link" + i), file);
    }
    options.set(Options.READERS, 4);
    AtomicInteger calls = new AtomicInteger();
    AtomicInteger inFlight = new AtomicInteger();
    LongAccumulator most = new LongAccumulator(Math::max, 0);
    CountDownLatch allBusy = new CountDownLatch(4);
    storage.beforeStat =
        name -> {
          most.accumulate(inFlight.incrementAndGet());
          clock.advance(Duration.ofMillis(2));
          if (calls.incrementAndGet() > 50) {
            meet(allBusy);
          }
          inFlight.decrementAndGet();
        };

    assertWhole(run());
    assertThat(most.get()).isEqualTo(4);
  }

  @Test
  void aSmallFileIsAskedForHolesOnlyIfItHoldsZeros() throws IOException {
    write("plain", 30_000);
    // Many shares say of every file that it takes no space.
    storage.shown =
        info ->
            new FileInfo(
                info.type(), info.size(), 0, info.modifiedNanos(), info.links(), info.identity());
    assertWhole(run());
    assertThat(storage.seeks).hasValue(0);

    try (RandomAccessFile file = new RandomAccessFile(write("sparse", 4096).toFile(), "rw")) {
      file.write(new byte[8192]);
      file.setLength(5 * 4096);
    }
    // This target stores written zeros, but not holes.
    options.set(Options.TARGET, List.of("zfs:compression=off,recordsize=4k"));
    assertThat(run().targets().get(0).allocatedBytes().value()).isEqualTo((8 + 2) * 4096);
  }
}
