/** Models of storage systems, and the definition files that set them up. */
@NullMarked
package dev.dedupscan.internal.figures.targets;

import org.jspecify.annotations.NullMarked;
