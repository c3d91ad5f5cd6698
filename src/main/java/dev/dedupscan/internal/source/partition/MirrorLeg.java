package dev.dedupscan.internal.source.partition;

import dev.dedupscan.internal.core.input.Content;
import dev.dedupscan.internal.core.util.SplitMix;
import dev.dedupscan.internal.source.content.HeaderFields;
import dev.dedupscan.internal.source.content.Structures;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One of the copies that a mirror of md, LVM or Btrfs keeps.
 *
 * @param set is the same for all legs of one mirror
 * @param member tells the legs apart. A backup of a leg has the same, and is a true duplicate.
 * @param certain false if this disk alone does not show that the members hold copies of each other
 * @param whole what to scan instead, in words
 */
public record MirrorLeg(long set, long member, boolean certain, String whole) {
  private static final int MD_BYTES = 4096;
  private static final Set<Integer> MD_MIRROR_LEVELS = Set.of(1, 10);

  /** Whether both hold copies of the same data. */
  public boolean mirrors(MirrorLeg other) {
    return set == other.set && member != other.member && (certain || other.certain);
  }

  /** The leg that a disk or partition with this signature is, or null. */
  static @Nullable MirrorLeg of(Signature signature, Content bytes) {
    try {
      return switch (signature.type()) {
        case Signature.MD -> ofArray(Structures.read(bytes, signature.offset(), MD_BYTES));
        case "btrfs" -> BtrfsChunks.legOf(bytes);
        default -> null;
      };
    } catch (IOException | IndexOutOfBoundsException damaged) {
      return null;
    }
  }

  /** The superblocks of versions 0.90 and 1 have their fields in different places. */
  private static @Nullable MirrorLeg ofArray(ByteBuffer block) {
    boolean old = block.getInt(4) == 0;
    long set =
        old
            ? SplitMix.of(block.getLong(52), block.getInt(20))
            : SplitMix.of(block.getLong(16), block.getLong(24));
    String name = old ? "" : HeaderFields.text(block, 32, 32).replaceAll("(?s)\\x00.*|^[^:]*:", "");
    String whole = "the assembled array" + (name.isEmpty() ? "" : " /dev/md/" + name);
    return MD_MIRROR_LEVELS.contains(block.getInt(old ? 28 : 72))
        ? new MirrorLeg(set, block.getInt(old ? 3968 : 160), true, whole)
        : null;
  }
}
