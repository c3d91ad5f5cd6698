/** Exact figures: totals, targets and volumes. It also assembles the report. */
@NullMarked
package dev.dedupscan.internal.figures.analysis;

import org.jspecify.annotations.NullMarked;
