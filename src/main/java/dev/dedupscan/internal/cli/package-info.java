/** The command line: each command parses, calls the API and prints. */
@NullMarked
package dev.dedupscan.internal.cli;

import org.jspecify.annotations.NullMarked;
