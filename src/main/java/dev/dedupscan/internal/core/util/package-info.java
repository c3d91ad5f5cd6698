/** Small helpers that every other package may use. */
@NullMarked
package dev.dedupscan.internal.core.util;

import org.jspecify.annotations.NullMarked;
