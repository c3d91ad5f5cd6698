/** Models of storage systems, and the definition files that set them up. */
@NullMarked
package dev.dedupscan.internal.targets;

import org.jspecify.annotations.NullMarked;
