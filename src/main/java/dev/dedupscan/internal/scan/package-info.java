/** The reader pool and the workers, which turn inputs into index entries. */
@NullMarked
package dev.dedupscan.internal.scan;

import org.jspecify.annotations.NullMarked;
