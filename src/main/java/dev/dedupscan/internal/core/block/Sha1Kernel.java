package dev.dedupscan.internal.core.block;

import static com.google.common.base.Preconditions.checkArgument;

import dev.dedupscan.internal.core.block.Kernel.Instructions;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * SHA-1 of many blocks at once, one in each lane of a vector. A batch that fills too few lanes goes
 * to the JDK's digest. Not thread-safe.
 */
final class Sha1Kernel implements Fingerprinter {
  private static final @Nullable Instructions CHOSEN = choose();

  private final Instructions instructions;
  private final int leastBusyLanes;
  private final Fingerprinter single = new Fingerprinter.Jdk("SHA-1");

  Sha1Kernel(Instructions instructions, int leastBusyLanes) {
    checkArgument(instructions.isAvailable());
    this.instructions = instructions;
    this.leastBusyLanes = leastBusyLanes;
  }

  /** The fastest SHA-1 that this process has. */
  static Fingerprinter orJdk() {
    // One lane has about a quarter of the speed of SHA instructions, and half that of plain Java.
    return CHOSEN == null
        ? new Fingerprinter.Jdk("SHA-1")
        : new Sha1Kernel(CHOSEN, Kernel.hasShaInstructions() ? 5 : 3);
  }

  static String implementation() {
    return CHOSEN == null ? Fingerprinter.Jdk.NAME : CHOSEN.label;
  }

  private static @Nullable Instructions choose() {
    for (Instructions each : Instructions.values()) {
      // Fewer than 16 lanes lose to SHA instructions on some processors.
      if (each.isChosen(each == Instructions.AVX512 || !Kernel.hasShaInstructions())
          && Kernel.agree(new Sha1Kernel(each, 0), new Fingerprinter.Jdk("SHA-1"), 0, 8)) {
        return each;
      }
    }
    return null;
  }

  @Override
  public void hash(ByteBuffer data, BlockList blocks) {
    long bytes = 0;
    long longest = 0;
    for (int i = 0; i < blocks.count; i++) {
      bytes += blocks.lengths[i];
      longest = Math.max(longest, blocks.lengths[i]);
    }
    if (data.isDirect() && bytes >= leastBusyLanes * longest) {
      Kernel.hash(instructions.bit, data, blocks);
    } else {
      single.hash(data, blocks);
    }
  }
}
