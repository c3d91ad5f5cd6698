/** Exact figures: totals, targets and volumes. It also assembles the report. */
@NullMarked
package dev.dedupscan.internal.analysis;

import org.jspecify.annotations.NullMarked;
