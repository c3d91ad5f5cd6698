/** What a scan learns besides its blocks: counts of files, errors, skipped paths and notes. */
@NullMarked
package dev.dedupscan.internal.core.findings;

import org.jspecify.annotations.NullMarked;
