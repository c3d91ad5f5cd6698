/** Writes a report as text, JSON, CSV or HTML. */
@NullMarked
package dev.dedupscan.internal.figures.render;

import org.jspecify.annotations.NullMarked;
