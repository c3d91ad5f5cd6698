/** CompScan's counting rules and files, as an adapter over the scan engine. */
@NullMarked
package dev.dedupscan.internal.compscan;

import org.jspecify.annotations.NullMarked;
