/**
 * dedupscan's embedded API: settings in, report out.
 *
 * <p>{@link dev.dedupscan.Scan} reads paths, or takes bytes through sinks. {@link
 * dev.dedupscan.SavedScans} merges and reports on saved scans. {@link dev.dedupscan.FingerprintMap}
 * and {@link dev.dedupscan.FingerprintCounter} offer the index alone.
 *
 * <p>The library never prints or exits, and keeps no mutable static state. Wrong settings throw
 * {@link java.lang.IllegalArgumentException}, failures {@link java.io.IOException}; both messages
 * are fit to show to a user. This package, {@code dev.dedupscan.report} and {@code
 * dev.dedupscan.spi} are the whole public API: anything under {@code dev.dedupscan.internal} may
 * change in any release.
 */
@NullMarked
package dev.dedupscan;

import org.jspecify.annotations.NullMarked;
