/** One scan from start to report: joins sources, engine, index, checkpoints and analysis. */
@NullMarked
package dev.dedupscan.internal.session;

import org.jspecify.annotations.NullMarked;
