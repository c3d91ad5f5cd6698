/** The rows that a catalogue keeps for files, and how entries are tied to them. */
@NullMarked
package dev.dedupscan.internal.core.catalog;

import org.jspecify.annotations.NullMarked;
