package dev.dedupscan.internal.targets;

import java.io.Serializable;
import java.util.List;

/**
 * The sums that a target's figures come from.
 *
 * @param space the sum of {@link Target#cost}
 * @param packSize the physical block that fragments are packed into, or 0
 * @param slackBytes the most space that partly filled blocks add, however much data there is
 * @param details the sums that {@link Target#details} takes
 */
public record Amounts(BlockSum space, int packSize, long slackBytes, List<BlockSum> details)
    implements Serializable {}
