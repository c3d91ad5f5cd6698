/** The options of a scan, and the one place where they are checked and assembled. */
@NullMarked
package dev.dedupscan.internal.core.settings;

import org.jspecify.annotations.NullMarked;
