/** What all passes over the sorted entries share: reading them as blocks, in parallel by shard. */
@NullMarked
package dev.dedupscan.internal.figures.fold;

import org.jspecify.annotations.NullMarked;
