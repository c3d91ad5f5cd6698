/**
 * The one interface under the walk and the readers, and what works on any of its implementations.
 */
@NullMarked
package dev.dedupscan.internal.source.storage;

import org.jspecify.annotations.NullMarked;
