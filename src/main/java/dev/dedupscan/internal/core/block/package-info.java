/** How files are cut into blocks, and how a block is fingerprinted and sized. */
@NullMarked
package dev.dedupscan.internal.core.block;

import org.jspecify.annotations.NullMarked;
