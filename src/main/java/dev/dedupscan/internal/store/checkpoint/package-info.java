/** The state from which a stopped scan resumes. */
@NullMarked
package dev.dedupscan.internal.store.checkpoint;

import org.jspecify.annotations.NullMarked;
