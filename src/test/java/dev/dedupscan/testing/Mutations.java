package dev.dedupscan.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.dedupscan.internal.core.util.Sizes;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/**
 * Damages a file again and again, and holds a parser to caps on CPU time and memory. {@code
 * -Ddedupscan.fuzz.rounds} sets the rounds.
 */
public final class Mutations {
  public static final int ROUNDS = Integer.getInteger("dedupscan.fuzz.rounds", 200);

  private static final ThreadMXBean THREAD = (ThreadMXBean) ManagementFactory.getThreadMXBean();

  private Mutations() {}

  /** Reads a damaged file, and returns whether it found that out. */
  public interface Parser {
    boolean findsDamage() throws IOException;
  }

  /** Changes one of these sectors in each round. Some of that must be found out. */
  public static void run(Path file, List<Long> sectors, Parser parser) throws IOException {
    int found = 0;
    for (int round = 0; round < ROUNDS; round++) {
      SplittableRandom random = new SplittableRandom(round);
      long offset = sectors.get(random.nextInt(1 + random.nextInt(sectors.size())));
      byte[] original =
          DiskFiles.read(file, offset, (int) Math.min(512, Files.size(file) - offset));
      DiskFiles.write(file, offset, DiskFiles.mutated(original, random));
      long time = THREAD.getCurrentThreadCpuTime();
      long memory = THREAD.getCurrentThreadAllocatedBytes();
      try {
        found += parser.findsDamage() ? 1 : 0;
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("round " + round + ", at " + offset, e);
      }
      assertThat(THREAD.getCurrentThreadCpuTime() - time)
          .as("round %d", round)
          .isLessThan(TimeUnit.SECONDS.toNanos(10));
      assertThat(THREAD.getCurrentThreadAllocatedBytes() - memory)
          .as("round %d", round)
          .isLessThan(64 * Sizes.MIB);
      DiskFiles.write(file, offset, original);
    }
    assertThat(found).as("mutants that were found out").isPositive();
  }
}
