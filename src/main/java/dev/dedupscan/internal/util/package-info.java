/** Small helpers that every other package may use. */
@NullMarked
package dev.dedupscan.internal.util;

import org.jspecify.annotations.NullMarked;
