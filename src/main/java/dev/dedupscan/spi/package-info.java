/** What an embedding program may implement: codecs and listeners. Part of the public API. */
@NullMarked
package dev.dedupscan.spi;

import org.jspecify.annotations.NullMarked;
