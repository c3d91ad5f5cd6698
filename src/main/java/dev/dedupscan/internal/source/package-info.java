/** From paths to bytes: trees, files, devices, pipes and their holes. */
@NullMarked
package dev.dedupscan.internal.source;

import org.jspecify.annotations.NullMarked;
