/** How to add a codec. Part of the public API. */
@NullMarked
package dev.dedupscan.spi;

import org.jspecify.annotations.NullMarked;
