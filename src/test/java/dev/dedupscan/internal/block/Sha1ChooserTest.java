package dev.dedupscan.internal.block;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import org.junit.jupiter.api.Test;

class Sha1ChooserTest {
  private static final byte[] DATA = new byte[1 << 20];

  /** Hashes nothing, but moves its clock on as each way of hashing would. */
  private static final class Simulated implements Sha1Chooser.Machine {
    private final Fingerprinter chooser;
    private final int width;
    private double laneNanosPerByte;
    private boolean apiChanged;
    private long now;
    private int timesAsked;
    private int batchesInLanes;
    private long trialNanos;

    Simulated(double singleNanosPerByte, int width, double laneNanosPerByte) {
      this.width = width;
      this.laneNanosPerByte = laneNanosPerByte;
      this.chooser =
          new Sha1Chooser((data, blocks) -> now += nanos(blocks, singleNanosPerByte), this);
    }

    @Override
    public long nanoTime() {
      return now;
    }

    @Override
    public int lanes() {
      timesAsked++;
      return width;
    }

    @Override
    public Fingerprinter newLanes() {
      return (data, blocks) -> {
        if (apiChanged) {
          throw new NoSuchMethodError();
        }
        long nanos = nanos(blocks, laneNanosPerByte);
        now += nanos;
        if (data == DATA) {
          batchesInLanes++;
        } else {
          trialNanos += nanos;
        }
      };
    }

    private static long nanos(BlockList blocks, double perByte) {
      return (long) (Arrays.stream(blocks.lengths, 0, blocks.count).sum() * perByte);
    }

    /** Returns how many of the batches, of 1 MiB each, went to the lanes. */
    int scan(int batches, int blockSize) {
      BlockList blocks = new BlockList(DATA.length / blockSize);
      for (int at = 0; at < DATA.length; at += blockSize) {
        blocks.add(at, blockSize);
      }
      batchesInLanes = 0;
      for (int i = 0; i < batches; i++) {
        chooser.hash(DATA, blocks);
      }
      return batchesInLanes;
    }
  }

  @Test
  void shortScansNeverLoadTheModule() {
    Simulated interpreted = new Simulated(200, 16, 0.4);
    interpreted.scan(30, 4096);
    Simulated quick = new Simulated(0.6, 16, 0.4);
    quick.scan(200, 4096);
    assertThat(interpreted.timesAsked).isZero();
    assertThat(quick.timesAsked).isZero();
  }

  @Test
  void lanesTakeOverOnlyOnceTheyAreCompiled() {
    Simulated machine = new Simulated(4, 8, 250);
    assertThat(machine.scan(200, 4096)).isZero();
    machine.laneNanosPerByte = 1;
    assertThat(machine.scan(100, 4096)).isGreaterThan(85);
    assertThat(machine.scan(100, 4096)).isEqualTo(100);
  }

  @Test
  void lanesThatNeverWinCostLittle() {
    Simulated machine = new Simulated(4, 8, 250);
    assertThat(machine.scan(20_000, 4096)).isZero();
    assertThat(machine.trialNanos).isPositive().isLessThan(machine.now / 100);
  }

  @Test
  void narrowWinsAreNotTaken() {
    assertThat(new Simulated(4, 8, 3.6).scan(500, 4096)).isZero();
  }

  @Test
  void onlySixteenLanesChallengeShaInstructions() {
    Simulated eight = new Simulated(0.6, 8, 0.3);
    assertThat(eight.scan(1000, 4096)).isZero();
    assertThat(eight.trialNanos).isZero();
    assertThat(new Simulated(0.6, 16, 0.3).scan(1000, 4096)).isGreaterThan(700);
  }

  @Test
  void batchesThatLeaveLanesIdleStayWithTheDigest() {
    Simulated machine = new Simulated(0.6, 16, 0.3);
    machine.scan(1000, 4096);
    assertThat(machine.scan(10, 64 << 10)).isEqualTo(10);
    assertThat(machine.scan(10, 128 << 10)).isZero();
    assertThat(machine.scan(10, 1 << 20)).isZero();
  }

  @Test
  void missingModuleIsAskedForOnce() {
    Simulated machine = new Simulated(4, 0, 1);
    assertThat(machine.scan(500, 4096)).isZero();
    assertThat(machine.timesAsked).isOne();
  }

  @Test
  void changedApiLeavesTheWorkToTheDigest() {
    Simulated machine = new Simulated(4, 8, 1);
    machine.apiChanged = true;
    assertThat(machine.scan(500, 4096)).isZero();
    assertThat(machine.timesAsked).isOne();
  }
}
