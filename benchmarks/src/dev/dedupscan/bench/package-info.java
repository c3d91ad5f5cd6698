/** Benchmarks: JMH for the map, digests and codecs, and whole-process timings. */
@NullMarked
package dev.dedupscan.bench;

import org.jspecify.annotations.NullMarked;
