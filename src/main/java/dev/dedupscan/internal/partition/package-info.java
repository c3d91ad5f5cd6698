/** What lies on a disk: its partition table. */
@NullMarked
package dev.dedupscan.internal.partition;

import org.jspecify.annotations.NullMarked;
