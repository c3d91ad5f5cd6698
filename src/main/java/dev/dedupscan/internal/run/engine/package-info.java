/** The readers and workers, which turn inputs into index entries. Start with {@code Engine}. */
@NullMarked
package dev.dedupscan.internal.run.engine;

import org.jspecify.annotations.NullMarked;
