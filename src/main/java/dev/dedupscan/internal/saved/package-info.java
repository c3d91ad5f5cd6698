/** Saved scans: writing them, checking them, and reading several as one. */
@NullMarked
package dev.dedupscan.internal.saved;

import org.jspecify.annotations.NullMarked;
