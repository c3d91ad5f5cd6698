package dev.dedupscan.internal.estimate;

/**
 * The blocks that a section's samples were drawn from.
 *
 * @param positions how many blocks the sample of positions stands for
 * @param distinct how many distinct blocks the sample of fingerprints stands for
 * @param withEmpty whether empty blocks are among the positions
 */
record Population(long positions, Estimate distinct, boolean withEmpty) {}
