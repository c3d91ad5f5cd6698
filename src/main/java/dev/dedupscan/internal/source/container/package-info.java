/** Opens files into the inputs that they hold: disk images, archives and partitions. */
@NullMarked
package dev.dedupscan.internal.source.container;

import org.jspecify.annotations.NullMarked;
