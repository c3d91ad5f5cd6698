/**
 * What a scan found, as immutable values, and the formats that they can be written in. Part of the
 * public API. Sizes are bytes. A figure that was not computed is null, never 0.
 */
@NullMarked
package dev.dedupscan.report;

import org.jspecify.annotations.NullMarked;
