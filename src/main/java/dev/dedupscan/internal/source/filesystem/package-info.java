/** The free-space maps of file systems. */
@NullMarked
package dev.dedupscan.internal.source.filesystem;

import org.jspecify.annotations.NullMarked;
