/** Writes a report as text, JSON, CSV or HTML. */
@NullMarked
package dev.dedupscan.internal.render;

import org.jspecify.annotations.NullMarked;
