/**
 * Writes test data with chosen dedup and compression.
 *
 * <p>A {@code DataProfile.Shape} says what the data is like at any size. A {@code Layout} scales it
 * to numbered slots, each naming a distinct block. A {@code Layout.Permutation} maps positions in
 * the output to slots, and a {@code BlockFiller} makes a block from its number alone. So nothing is
 * remembered per block, and any part of the output can be made on any thread.
 */
@NullMarked
package dev.dedupscan.internal.generate;

import org.jspecify.annotations.NullMarked;
