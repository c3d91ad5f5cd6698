/** The command line: each command parses its options, runs a session and prints. */
@NullMarked
package dev.dedupscan.internal.cli;

import org.jspecify.annotations.NullMarked;
