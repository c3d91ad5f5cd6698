/** One scan or spot check from start to report, under one supervisor. */
@NullMarked
package dev.dedupscan.internal.run.session;

import org.jspecify.annotations.NullMarked;
