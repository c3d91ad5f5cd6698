/** The bytes of an input: reading files, devices and pipes, with their holes and faults. */
@NullMarked
package dev.dedupscan.internal.source.content;

import org.jspecify.annotations.NullMarked;
