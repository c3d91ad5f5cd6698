/** Tables, stacks and lists that take fixed memory, and move to a temporary file beyond it. */
@NullMarked
package dev.dedupscan.internal.core.scratch;

import org.jspecify.annotations.NullMarked;
