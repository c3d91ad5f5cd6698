/** Finds identical files and folders in a catalogue, and those that share most. */
@NullMarked
package dev.dedupscan.internal.figures.duplicates;

import org.jspecify.annotations.NullMarked;
