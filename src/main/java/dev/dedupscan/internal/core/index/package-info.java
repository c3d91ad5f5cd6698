/** The fingerprint index: native memory, the trie map, sorted runs and their merging. */
@NullMarked
package dev.dedupscan.internal.core.index;

import org.jspecify.annotations.NullMarked;
