/** The spot check: draws blocks at random from a list of inputs, and reads only those. */
@NullMarked
package dev.dedupscan.internal.run.spot;

import org.jspecify.annotations.NullMarked;
