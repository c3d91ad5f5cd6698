/** Saved scans: writing them, checking them, and reading several as one. */
@NullMarked
package dev.dedupscan.internal.store.saved;

import org.jspecify.annotations.NullMarked;
