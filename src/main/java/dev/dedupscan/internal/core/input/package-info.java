/**
 * What every wing knows of an input: where it is, its bytes, and how far earlier runs have read it.
 */
@NullMarked
package dev.dedupscan.internal.core.input;

import org.jspecify.annotations.NullMarked;
