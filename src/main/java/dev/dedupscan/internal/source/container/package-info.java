/**
 * From a scan's paths to its inputs.
 *
 * <p>{@code InputFinder} joins the walk to the search for disk images, and its {@code open} method
 * is where a file is opened into the inputs that the engine reads.
 */
@NullMarked
package dev.dedupscan.internal.source.container;

import org.jspecify.annotations.NullMarked;
