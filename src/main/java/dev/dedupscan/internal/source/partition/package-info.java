/** How a disk is divided: partition tables, logical volumes, and what each holds. */
@NullMarked
package dev.dedupscan.internal.source.partition;

import org.jspecify.annotations.NullMarked;
