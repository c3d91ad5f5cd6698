/** Finds the files under the paths that a scan is given, each once, and assigns their volumes. */
@NullMarked
package dev.dedupscan.internal.source.walk;

import org.jspecify.annotations.NullMarked;
