/** The files that outlive a process: saved scans and checkpoints. */
@NullMarked
package dev.dedupscan.internal.store;

import org.jspecify.annotations.NullMarked;
