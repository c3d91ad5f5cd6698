/** All that is known of earlier releases. It turns their headers into those of today. */
@NullMarked
package dev.dedupscan.internal.store.upgrade;

import org.jspecify.annotations.NullMarked;
