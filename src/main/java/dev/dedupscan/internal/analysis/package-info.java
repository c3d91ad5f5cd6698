/** Folds over the sorted stream of blocks: totals, targets, volumes and intervals. */
@NullMarked
package dev.dedupscan.internal.analysis;

import org.jspecify.annotations.NullMarked;
