/** System calls, and the paths, file attributes and mounts that they deal in. */
@NullMarked
package dev.dedupscan.internal.source.os;

import org.jspecify.annotations.NullMarked;
