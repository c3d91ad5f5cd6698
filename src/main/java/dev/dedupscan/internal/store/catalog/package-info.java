/** Builds the catalogue of a scan, and goes on from that of an earlier one. */
@NullMarked
package dev.dedupscan.internal.store.catalog;

import org.jspecify.annotations.NullMarked;
